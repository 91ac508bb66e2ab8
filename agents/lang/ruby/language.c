#include "agents/lang/descriptor.h"

DECLARE_LANGUAGE_PARTS(ruby);

const struct lexicon ruby_lexicon = {
	.keywords = "and begin break case class def do else elsif end ensure for "
		    "if in module next not or raise rescue return then unless "
		    "until when while yield",
	.interpolation = "#{",
	.interpolating_quotes = "\"`",
	.multiline_quotes = "\"'`",
	.hash_comments = true,
	.regex_literals = true,
	.safe_navigation = '&',
	.block_comments_at_margin = true,
	.calls_without_brackets = true,
	.percent_literals = true,
	.heredocs = HEREDOCS_SHIFT,
};

const struct language language_ruby = {
	.id = LANGUAGE_RUBY,
	.name = "ruby",
	.family = FAMILY_RUBY,
	.extensions = "rb rake gemspec ru jbuilder",
	.file_names = "Rakefile Gemfile Guardfile Capfile Vagrantfile",
	.interpreters = "ruby jruby",
	.grammar = tree_sitter_ruby,
	.scopes = "method singleton_method class module",
	.lexicon = &ruby_lexicon,
	.lowering = &ruby_grammar,
	.scoping = &ruby_scoping,
	.does = &ruby_semantics,
	.runtime = &ruby_runtime,
	.pitfalls = &ruby_pitfalls,
	.conventions = &ruby_conventions,
};
