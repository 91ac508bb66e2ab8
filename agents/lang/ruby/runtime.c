#include "agents/lang/runtime.h"

const struct runtime ruby_runtime = {
	.on_undefined_name = "raises a `NameError`",
	.on_missing_method = "raises a `NoMethodError`",
	.on_missing_field = "raises a `NameError`",
	.on_missing_argument = "raises an `ArgumentError`",
	.on_extra_argument = "raises an `ArgumentError`",
	.member_probes = "defined? respond_to? arity",
	.missing_member_errors = "NameError NoMethodError ArgumentError",
	.common_members =
		"empty? blank? present? nil? start_with? end_with? has_key? is_a? "
		"kind_of? respond_to? length first each each_with_index each_with_object "
		"select reject compact flatten uniq merge fetch strip downcase upcase "
		"split join gsub include? where update destroy message starts_with? ends_with? "
		"parse sort_by group_by find_by to_sym delete values created_at updated_at",
	.common_constants =
		"Process Thread Mutex Signal Socket Marshal Encoding Enumerable Comparable "
		"Logger Pathname Tempfile FileUtils Timeout Digest SecureRandom "
		"StandardError ArgumentError RuntimeError NotImplementedError Rails "
		"ActiveRecord ActiveSupport LoadError NameError NoMethodError TypeError "
		"SyntaxError "
		"SocketError",
	.framework_names =
		"action_name app args attributes body config context cookies env errors flash "
		"headers id logger object options params record request resource response root "
		"scope session settings status user value",
	.printf_calls = "format sprintf printf",
	.printf_verbs = "bBdiouxXeEfgGaAcps",
	.printf_flags = "#0- +",
	.on_missing_value = "raises an `ArgumentError`",
	.ignores_extra_values = true,
	.placeholder = "#{",
	.interpolating_quote = "\"",
	.line_enders = ", do",
	.block_ender = "end",
};
