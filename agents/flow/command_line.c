/* Which of a program's arguments are run: the program itself, and a script that it is handed. */
#include "agents/flow/sink.h"
#include "agents/job/words.h"

#define MAX_WORDS 256

static const char shells[] = "sh bash zsh dash ksh ash cmd cmd.exe powershell powershell.exe pwsh";
static const char shell_flags[] = "-c /c /C -lc -ec -Command";
/* Each runs the word after it. */
static const char wrappers[] = "sudo doas env nohup nice setsid xargs";
static const struct {
	const char *names, *flags;
} interpreters[] = {
	{"python python2 python3", "-c"},
	{"node nodejs", "-e --eval -p --print"},
	{"perl ruby lua osascript", "-e"},
	{"php", "-r"},
};

static bool is_one_of(const struct value *word, const char *programs)
{
	return word->text && word->flags & VALUE_CONSTANT &&
	       words_contain(programs, path_name(word->text));
}

/* The flags after which the program takes a script, or NULL. */
static const char *script_flags(const struct value *word)
{
	for (size_t i = 0; i < COUNT_OF(interpreters); i++)
		if (is_one_of(word, interpreters[i].names))
			return interpreters[i].flags;
	return is_one_of(word, shells) ? shell_flags : NULL;
}

static bool is_option(const char *word)
{
	return *word == '-' || *word == '+' || (*word == '/' && strcspn(word, ":") == strlen("/c"));
}

/* The flags after a script's or a module's name are the script's own. */
static bool names_script(const struct value *word, const struct value *previous)
{
	if (!word->text || !(word->flags & VALUE_CONSTANT) || is_option(word->text))
		return false;
	/* It may be the value of an option, as in `-o pipefail`. */
	return strchr(word->text, '.') ||
	       (previous->text && (!is_option(previous->text) || text_equal(previous->text, "-m")));
}

static size_t gather_words(const struct operand *found, size_t count, const struct value **words)
{
	size_t len = 0;
	for (size_t i = 0; i < count; i++) {
		const struct value *value = found[i].value;
		for (size_t j = 0; value->kind == VALUE_LIST && j < value->count && len < MAX_WORDS;
		     j++)
			words[len++] = value->members[j].value;
		if ((value->kind != VALUE_LIST || value->taints) && value->kind != VALUE_OBJECT &&
		    len < MAX_WORDS)
			words[len++] = value;
	}
	return len;
}

bool check_command_line(struct engine *e, struct hit hit, const struct operand *found, size_t count)
{
	const struct value *words[MAX_WORDS];
	size_t len = gather_words(found, count, words), program = 0;
	while (program + 1 < len && is_one_of(words[program], wrappers))
		program++;
	if (!len)
		return false;
	/* A list that was mapped has one item for all. What is built there is mostly an option. */
	bool is_mapped = len == 1 && found[0].value->kind == VALUE_LIST &&
			 !(found[0].value->flags & VALUE_EXACT);
	bool any = add_hits(e, hit, words[program]->taints, 0, is_mapped ? TAINT_BUILT : 0);
	/* A program that is not known may be a shell. */
	const char *flags = words[0]->flags & VALUE_CONSTANT ? NULL : shell_flags;
	for (size_t i = 0; i + 1 < len; i++) {
		flags = script_flags(words[i])
				?: i && names_script(words[i], words[i - 1]) ? NULL
									     : flags;
		if (flags && words[i]->text && words_contain(flags, words[i]->text))
			any |= add_hits(e, hit, words[i + 1]->taints, 0, 0);
	}
	return any;
}
