/* Data that a program may take for one of its options. */
#include "agents/flow/sink.h"
#include "agents/job/words.h"
#include "base/text.h"

/* Each has options that run a command or write a file. */
static const char programs[] = "git hg svn ssh scp rsync tar zip curl wget find sendmail nmap";

struct command_line {
	const char *previous; /* the word before, if it is constant */
	size_t count;
	bool takes_options;
};

static void check_word(struct engine *e, struct hit hit, struct command_line *line,
		       const struct value *word)
{
	const char *text = word->flags & VALUE_CONSTANT ? word->text : NULL;
	/* After `-m` or `--branch`, a word is mostly that option's value. */
	bool is_value = line->previous && line->previous[0] == '-';
	if (!line->count++)
		line->takes_options = text && words_contain(programs, path_name(text));
	else if (text && words_contain("-- --end-of-options", text))
		line->takes_options = false;
	else if (line->takes_options && !is_value && (!word->text || word->text[0] == TEXT_HOLE))
		add_hits(e, hit, word->taints, 0, 0);
	line->previous = text;
}

void check_options(struct engine *e, struct hit hit, const struct call *call)
{
	struct operand found[MAX_OPERANDS + 1];
	struct command_line line = {0};
	for (size_t i = 0, count = call_select(call, &hit.rule->subject, found); i < count; i++) {
		const struct value *value = found[i].value;
		for (size_t j = 0; value->kind == VALUE_LIST && j < value->count; j++)
			check_word(e, hit, &line, value->members[j].value);
		if (value->kind != VALUE_LIST && value->kind != VALUE_OBJECT)
			check_word(e, hit, &line, value);
	}
}
