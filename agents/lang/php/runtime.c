#include "agents/lang/runtime.h"

const struct runtime php_runtime = {
	.on_undefined_name = "throws an `Error`",
	.on_undefined_variable = "reads null, with a warning",
	.on_unset_variable = "reads null, with a warning",
	.function_families =
		"array_* base* call_user_* class_* curl_* date_* debug_* dns_* error_* file_* "
		"filter_* func* gc_* get_browser get_c[fl]* get_called_* get_current_user "
		"get_de[bcf]* get_headers get_html_* get_in* get_loaded_* get_meta_tags "
		"get_object_vars get_parent_class get_resource* hash_* header* html* http_* "
		"iconv_* ignore_user_abort image* imap_* in_array ini_* is_* iterator_* json_* "
		"key_exists ldap_* libxml_* mb_* md5_* memory_* method_exists mime_* "
		"move_uploaded_file mt_* mysql* number_format ob_* openssl_* parse_* password_* "
		"pcntl_* pg_* php_* posix_* preg_* print_r proc_* property_exists random_* "
		"register_* restore_* session_* set_error_handler set_exception_handler "
		"set_include_path set_time_limit sha1_* shell_exec similar_text simplexml_* "
		"socket_* spl_* sqlite* str_* stream_* strip_tags substr_* sys_* token_* "
		"trigger_error utf8_* var_* version_compare xml_*",
	.on_missing_method = "throws an `Error`",
	.on_missing_field = "always reads null",
	.on_missing_export = "throws an `Error`",
	.on_missing_argument = "throws an `ArgumentCountError`",
	.on_extra_argument = "passes a value that is ignored",
	.on_wrong_type = "throws a `TypeError`",
	.missing_field_is_empty = true,
	.ignores_extra_arguments = true,
	.member_probes = "isset empty unset method_exists property_exists is_callable defined",
	.common_members = "getMessage execute prepare fetch fetchAll format",
	.arities = "strlen:11 count:12 strpos:23 stripos:23 strrpos:23 substr:23 str_replace:34 "
		   "str_contains:22 str_starts_with:22 str_ends_with:22 explode:23 implode:12 "
		   "trim:12 ltrim:12 rtrim:12 strtolower:11 strtoupper:11 in_array:23 "
		   "array_key_exists:22 array_keys:13 array_values:11 is_array:11 is_string:11 "
		   "is_null:11 is_numeric:11 is_dir:11 is_file:11 file_exists:11 ini_get:11 "
		   "defined:11 function_exists:11 method_exists:22 preg_match:25 preg_replace:35 "
		   "json_encode:13 json_decode:14 urlencode:11 intval:12 basename:12 dirname:12",
	.subject_calls = "explode:1 str_starts_with:0 str_ends_with:0 preg_match:1 "
			 "preg_match_all:1 preg_split:1 str_replace:2 preg_replace:2",
	.printf_calls = "sprintf printf fprintf",
	.printf_verbs = "bcdeEfFgGhHosuxX",
	.printf_flags = "0- +l",
	.on_missing_value = "throws an `ArgumentCountError`",
	.ignores_extra_values = true,
	.placeholder = "{$",
	.interpolating_quote = "\"",
	.line_enders = "; ,",
};
