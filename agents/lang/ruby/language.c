#include <string.h>

#include "agents/lang/descriptor.h"
#include "agents/lang/ruby/respell.h"

DECLARE_LANGUAGE_PARTS(ruby);

static const char *scan_block_comment(const struct scanner *scanner, const char *at)
{
	static const char opener[] = "=begin", closer[] = "\n=end";
	if ((at != scanner->start && at[-1] != '\n') || strncmp(at, opener, strlen(opener)) != 0)
		return NULL;
	const char *end = memmem(at, (size_t)(scanner->end - at), closer, strlen(closer));
	return end ? end + strlen(closer) : scanner->end;
}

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
	.scan_comment = scan_block_comment,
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
	.respell = ruby_respell,
	.scopes = "method singleton_method class module",
	.lexicon = &ruby_lexicon,
	.lowering = &ruby_grammar,
	.scoping = &ruby_scoping,
	.does = &ruby_semantics,
	.runtime = &ruby_runtime,
	.pitfalls = &ruby_pitfalls,
	.conventions = &ruby_conventions,
};
