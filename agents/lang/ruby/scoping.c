#include "agents/syntax/scoping.h"

static const struct library_base bases[] = {
	{"StandardError RuntimeError ArgumentError",
	 "backtrace backtrace_locations cause detailed_message exception full_message message "
	 "set_backtrace"},
	{0},
};

const struct scoping ruby_scoping = {
	.local_initials = "_abcdefghijklmnopqrstuvwxyz",
	.keeps_functions_apart = true,
	.class_body_runs = true,
	.methods_see_members = true,
	.finds_classes = true,
	.reopens_classes = true,
	.builtins =
		"Data Date DateTime Exception File IO Kernel Module Numeric Object Proc Range "
		"Regexp "
		"Set Struct Symbol Time "
		"Array Complex Float Hash Integer Rational String __callee__ __dir__ __method__ "
		"abort at_exit autoload binding block_given? caller caller_locations catch eval "
		"exec exit exit! fail fork format gem gets global_variables lambda load "
		"local_variables loop open p pp print printf proc putc puts raise rand readline "
		"readlines require require_relative select sleep spawn sprintf srand super "
		"system test throw trap warn",
	.maybe_provided =
		"_ n_ s_ ap byebug debugger j jj y sh timeout suppress quietly silence_* "
		"enable_warnings with_warnings require_dependency pretty_* *_methods *_method "
		"__id__ set_trace_func syscall trace_var attr attr_* class_attribute [cm]attr_* "
		"delegate const_* included_modules private protected public module_function "
		"*_constant remove_const *_class_variable",
	.scope_openers = "eval binding",
	.object_members =
		"class_exec class_variable_defined? class_variable_get class_variable_set "
		"module_parent module_parent_name module_parents class_variables descendants "
		"instance_of? public_instance_methods subclasses "
		"allocate ancestors as_json blank? class class_eval clone const_defined? "
		"const_get const_set constants deep_dup define_method define_singleton_method "
		"display dup enum_for eql? equal? extend freeze frozen? hash in? include "
		"include? inspect instance_eval instance_exec instance_method instance_methods "
		"instance_of? instance_values instance_variable_defined? instance_variable_get "
		"instance_variable_set instance_variables is_a? itself kind_of? method "
		"method_defined? methods module_eval name new nil? object_id presence present? "
		"private_methods public_methods public_send remove_instance_variable "
		"respond_to? send __send__ singleton_class superclass tap then to_enum to_json "
		"to_param to_query to_s to_yaml try try! with yield_self should should_not stub "
		"stubs expects any_instance",
	.library_bases = bases,
	.empty_bases = "Object",
	.catch_all_members = "included inherited prepended method_missing const_missing",
	.class_openers =
		"define_method define_singleton_method class_eval module_eval instance_eval "
		"instance_variable_set const_set singleton_class attr_accessor_with_default",
	.class_patchers = ".include .extend .prepend .send .__send__ .class_eval .class_exec "
			  ".define_method .singleton_class",
	.member_macros = "attr attr_accessor attr_reader attr_writer alias_method",
	.mixin_macros = "include extend prepend",
	.plain_macros = "private protected public private_constant private_class_method "
			"module_function require require_relative",
	.exiting_calls = "abort exit fail",
	.raising_calls = "raise",
};
