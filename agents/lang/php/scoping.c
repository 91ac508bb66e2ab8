#include "agents/syntax/scoping.h"

static const struct library_base bases[] = {
	{"Exception RuntimeException InvalidArgumentException LogicException",
	 "code file line message getCode getFile getLine getMessage getPrevious getTrace "
	 "getTraceAsString"},
	{0},
};

const struct scoping php_scoping = {
	.local_initials = "$",
	.index_declares = true,
	.keeps_functions_apart = true,
	.functions_ignore_case = true,
	.finds_classes = true,
	.has_global_functions = true,
	.builtins = "$GLOBALS $_COOKIE $_ENV $_FILES $_GET $_POST $_REQUEST $_SERVER $_SESSION "
		    "$argc $argv $http_response_header $php_errormsg array bool callable false "
		    "float int iterable "
		    "mixed never null object parent self static string true void",
	.argument_readers = "func_get_args func_get_arg func_num_args",
	.probes = "isset empty",
	.scope_openers = "extract eval include dynamic_variable_name",
	.filling_calls =
		"preg_match preg_match_all preg_replace preg_replace_callback preg_filter "
		"str_replace str_ireplace parse_str mb_parse_str mb_ereg exec system passthru "
		"proc_open sscanf fscanf similar_text fsockopen pfsockopen stream_socket_* "
		"socket_* openssl_* curl_multi_* pcntl_* getimagesize* getmxrr dns_get_* "
		"headers_sent flock is_callable getopt settype apcu_fetch xml_parse_into_struct "
		"*Match* ldap_* msg_receive bind_result bindColumn bindParam "
		"mysqli_stmt_bind_result exif_thumbnail stream_select oci_* sqlsrv_* "
		"odbc_fetch_into "
		"scan ?[sS]can",
	.object_members = "class cases from tryFrom",
	.library_bases = bases,
	.empty_bases = "Countable JsonSerializable Stringable ArrayAccess IteratorAggregate "
		       "Iterator Serializable",
	.catch_all_members = "__get __call __callStatic",
	.class_openers = "get_object_vars FETCH_CLASS FETCH_INTO fetchObject fetch_object",
	.plain_decorators = "Override",
	.exiting_calls = "die exit",
};
