#include "agents/lang/lexicon.h"

/* Names of types and constants count as ordinary names, so that copies which differ only in them
 * still match. */
const struct lexicon lexicons[FAMILY_COUNT] = {
	[FAMILY_PYTHON] =
		{
			.keywords = "and as assert async await break class continue def del elif "
				    "else except finally for from global if import in is lambda "
				    "nonlocal not or pass raise return try while with yield",
			.string_prefixes = "r b f u t rb br rf fr R B F U Rb bR Rf fR RB BR RF FR",
			.hash_comments = true,
			.triple_quotes = true,
		},
	[FAMILY_JAVASCRIPT] =
		{
			.keywords = "async await break case catch class const continue debugger "
				    "default delete do else export extends finally for function if "
				    "import in instanceof let new return switch throw try typeof "
				    "var void while yield",
			.interpolation = "${",
			.interpolating_quotes = "`",
			.multiline_quotes = "`",
			.slash_comments = true,
			.regex_literals = true,
			.dollar_in_names = true,
		},
	[FAMILY_GO] =
		{
			.keywords = "break case chan const continue default defer else fallthrough "
				    "for func go goto if import interface map package range return "
				    "select struct switch type var",
			.slash_comments = true,
			.raw_backticks = true,
		},
	[FAMILY_JAVA] =
		{
			.keywords = "abstract assert break case catch class continue default do "
				    "else enum extends final finally for if implements import "
				    "instanceof interface new package private protected public "
				    "return static switch synchronized throw throws try while",
			.slash_comments = true,
			.triple_quotes = true,
			.dollar_in_names = true,
		},
	[FAMILY_C] =
		{
			.keywords = "break case catch class const continue default do else enum "
				    "extern for goto if inline namespace return sizeof static "
				    "struct switch template throw try typedef union using while",
			.string_prefixes = "L u U u8 R LR uR UR u8R",
			.slash_comments = true,
		},
	[FAMILY_RUST] =
		{
			.keywords = "as async await break const continue dyn else enum extern fn "
				    "for if impl in let loop match mod move mut pub ref return "
				    "static struct trait type unsafe use where while",
			.string_prefixes = "r b br c cr",
			.multiline_quotes = "\"",
			.slash_comments = true,
			.nested_comments = true,
		},
	[FAMILY_RUBY] =
		{
			.keywords = "and begin break case class def do else elsif end ensure for "
				    "if in module next not or raise rescue return then unless "
				    "until when while yield",
			.interpolation = "#{",
			.interpolating_quotes = "\"`",
			.multiline_quotes = "\"'`",
			.hash_comments = true,
			.regex_literals = true,
		},
	[FAMILY_PHP] =
		{
			.keywords = "abstract as break case catch class const continue default do "
				    "echo else elseif extends final finally fn for foreach "
				    "function if implements instanceof interface match namespace "
				    "new private protected public return static switch throw trait "
				    "try use while yield",
			.interpolation = "{$",
			.interpolating_quotes = "\"`",
			.multiline_quotes = "\"'`",
			.hash_comments = true,
			.slash_comments = true,
			.dollar_in_names = true,
		},
};
