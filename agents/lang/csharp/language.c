#include "agents/lang/csharp/csharp.h"
#include "agents/syntax/respelling.h"
#include "base/alloc.h"

DECLARE_LANGUAGE_PARTS(csharp);
const struct TSLanguage *tree_sitter_c_sharp(void);

const struct lexicon csharp_lexicon = {
	.keywords = "abstract as async await break case catch checked class const continue default "
		    "delegate do else enum event explicit extern finally fixed for foreach goto if "
		    "implicit in interface internal is lock namespace new operator out override "
		    "params partial private protected public readonly ref return sealed static "
		    "struct switch throw try typeof unchecked unsafe using virtual volatile while "
		    "yield",
	.scan_string = csharp_scan_string,
	.interpolating_prefixes = "$",
	.slash_comments = true,
	/* Directives, such as `#region`, are skipped as comments are. */
	.hash_comments = true,
	.safe_navigation = '?',
	.function_body_follows = "{ => where",
};

/* The grammar wants a line's end after a directive, which an editor leaves off the last line. */
static void respell(const char *text, size_t len, struct respelling *out)
{
	const char *last = memrchr(text, '\n', len);
	last = last ? last + 1 : text;
	if (!memchr(last, '#', len - (size_t)(last - text)))
		return;
	*out = (struct respelling){.text = xmemdup(text, len), .len = len};
	vec_push(&out->insertions, (struct insertion){.at = len, .text = "\n"});
}

const struct language language_csharp = {
	.id = LANGUAGE_CSHARP,
	.name = "csharp",
	.family = FAMILY_DOTNET,
	.extensions = "cs csx",
	.template_extensions = "cshtml razor",
	.read_template = csharp_read_razor,
	.grammar = tree_sitter_c_sharp,
	.respell = respell,
	.find_misreading = csharp_find_misreading,
	.scopes = "class_declaration struct_declaration interface_declaration enum_declaration "
		  "record_declaration method_declaration constructor_declaration "
		  "property_declaration local_function_statement",
	.lexicon = &csharp_lexicon,
	.lowering = &csharp_grammar,
	.scoping = &csharp_scoping,
	.does = &csharp_semantics,
	.runtime = &csharp_runtime,
	.pitfalls = &csharp_pitfalls,
	.conventions = &csharp_conventions,
};
