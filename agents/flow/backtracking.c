/* Two paths through the automaton that read the same text make an engine try both. If they meet
 * again in the state that they left, each repeat of the text doubles the work. If one stays in a
 * loop while the other moves to a second loop, the work grows with the square. The automaton only
 * proposes such a text: it counts once PCRE2, with its shortcuts off, is seen to be slow on it. */
#include "agents/flow/backtracking.h"

#include <ctype.h>

#include "agents/flow/automaton.h"
#include "base/buf.h"
#include "base/text.h"

#define MAX_SEARCH_STEPS 200000
#define MAX_TRIAL_STEPS 3000000
#define MAX_WORD 64
#define PAIR_COUNT (MAX_STATES * MAX_STATES * 2)
/* So few repeats take so many steps only if the steps explode. */
#define FEW_REPEATS 30
#define EXPLODED_STEPS 400000
#define MANY_REPEATS 100

/* Where two paths have got to on the same text. */
struct pair {
	uint8_t left, right;
	bool parted;
	char read;
	uint16_t previous, length;
};

struct search {
	struct automaton automaton;
	const pcre2_code *code;
	long search_steps, trial_steps; /* that are left */
	struct pair pairs[PAIR_COUNT];  /* nearest first */
	size_t count;
	states seen[2][MAX_STATES];
	char prefix[MAX_WORD + 1], pump[MAX_WORD + 1];
	const char *suffix;
};

/* One that is easy to read, if there is one. */
static char example_of(characters set)
{
	for (const char *c = "a0A "; *c; c++)
		if (set & BIT_OF(*c))
			return *c;
	for (int c = ASCII - 2; c > 0; c--)
		if (set & BIT_OF(c))
			return (char)c;
	return '\0';
}

static void add_pair(struct search *search, struct pair pair)
{
	states *seen = &search->seen[pair.parted][pair.left];
	if (!(*seen & BIT_OF(pair.right)))
		search->pairs[search->count++] = pair;
	*seen |= BIT_OF(pair.right);
}

/* Lists the pairs that can be reached from `start`. Only the right path may leave `within`. */
static void explore(struct search *search, uint8_t start, states within, bool apart)
{
	const struct automaton *automaton = &search->automaton;
	memset(search->seen, 0, sizeof(search->seen));
	search->count = 0;
	add_pair(search, (struct pair){.left = start, .right = start});
	for (size_t i = 0; i < search->count && search->search_steps > 0; i++) {
		struct pair at = search->pairs[i];
		each_member (left, at.length < MAX_WORD ? automaton->next[at.left] & within : 0)
			each_member (right, apart ? automaton->next[at.right] : BIT_OF(left)) {
				characters both = automaton->reads[left] & automaton->reads[right];
				bool parts =
					left != right || automaton->twice[at.left] & BIT_OF(left);
				search->search_steps--;
				if (example_of(both))
					add_pair(search,
						 (struct pair){(uint8_t)left, (uint8_t)right,
							       apart && (at.parted || parts),
							       example_of(both), (uint16_t)i,
							       (uint16_t)(at.length + 1)});
			}
	}
}

static void spell(const struct search *search, const struct pair *pair, char *word)
{
	word[pair->length] = '\0';
	for (; pair->length; pair = &search->pairs[pair->previous])
		word[pair->length - 1] = pair->read;
}

static bool find_prefix(struct search *search, uint8_t state)
{
	explore(search, 0, ~(states)0, false);
	for (size_t i = 0; i < search->count; i++)
		if (search->pairs[i].left == state) {
			spell(search, &search->pairs[i], search->prefix);
			return true;
		}
	return false;
}

static bool loops_on(const struct automaton *automaton, uint8_t state, const char *word)
{
	states now = BIT_OF(state);
	for (; *word; word++) {
		states next = 0;
		each_member (from, now)
			next |= automaton->next[from];
		now = 0;
		each_member (to, next)
			now |= automaton->reads[to] & BIT_OF(*word) ? BIT_OF(to) : 0;
	}
	return (now & BIT_OF(state) & automaton->repeated) != 0;
}

static int count_step(pcre2_callout_block *block, void *steps)
{
	return ++*(long *)steps < EXPLODED_STEPS ? 0 : PCRE2_ERROR_CALLOUT;
}

static long steps_for(struct search *search, unsigned repeats)
{
	auto_buf struct buf text = BUF_INIT(MAX_WORD * (2 * MANY_REPEATS + 2));
	buf_add_text(&text, search->prefix);
	while (repeats--)
		buf_add_text(&text, search->pump);
	buf_add_text(&text, search->suffix);
	long steps = 0;
	CLEANUP(pcre2_match_data_free) pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	CLEANUP(pcre2_match_context_free)
	pcre2_match_context *context = pcre2_match_context_create(NULL);
	pcre2_set_callout(context, count_step, &steps);
	pcre2_match(search->code, (PCRE2_SPTR)buf_text(&text), text.len, 0, 0, data, context);
	search->trial_steps -= steps + (long)text.len;
	return steps;
}

/* Tries endings that may make the match fail. */
static bool is_slow(struct search *search, bool exponential)
{
	static const char *const endings[] = {"!", "", "\n!", "a", " !", "\"!"};
	for (size_t i = 0; i < COUNT_OF(endings) && search->trial_steps > 0; i++) {
		search->suffix = endings[i];
		long steps = steps_for(search, exponential ? FEW_REPEATS : 2 * MANY_REPEATS);
		if (steps >= EXPLODED_STEPS ||
		    (!exponential && steps > MANY_REPEATS * MANY_REPEATS &&
		     steps > 3 * steps_for(search, MANY_REPEATS)))
			return true;
	}
	return false;
}

static bool is_slow_from(struct search *search, uint8_t state, bool exponential)
{
	if (!find_prefix(search, state))
		return false;
	explore(search, state, state ? search->automaton.repeated : BIT_OF(0), true);
	for (size_t i = 0; i < search->count && search->trial_steps > 0; i++) {
		const struct pair *pair = &search->pairs[i];
		if (pair->left != state || !pair->parted || (pair->right == state) != exponential)
			continue;
		spell(search, pair, search->pump);
		if (loops_on(&search->automaton, pair->right, search->pump) &&
		    is_slow(search, exponential))
			return true;
	}
	return false;
}

static bool find_slow_input(struct search *search, bool exponential)
{
	each_member (state, search->automaton.repeated)
		if (is_slow_from(search, (uint8_t)state, exponential))
			return true;
	return false;
}

/* A search starts again at every character, as if its start were a loop. */
static bool is_slow_to_search(struct search *search)
{
	search->automaton.next[0] |= BIT_OF(0);
	search->automaton.reads[0] = ~(characters)0;
	return is_slow_from(search, 0, false);
}

const struct slow_input *slow_input_for(struct arena *arena, const char *pattern, bool from_start,
					bool to_end, bool exponential)
{
	/* A pattern of several lines is written with a flag that ignores its spaces. */
	if (strlen(pattern) > MAX_PATTERN_BYTES || !strpbrk(pattern, "*+{") ||
	    strstr(pattern, "\n "))
		return NULL;
	CLEANUP(pcre2_code_free)
	pcre2_code *code = pattern_compile(
		pattern, strlen(pattern),
		PCRE2_AUTO_CALLOUT | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE |
			PCRE2_NO_DOTSTAR_ANCHOR | (from_start ? PCRE2_ANCHORED : 0) |
			(to_end ? PCRE2_ENDANCHORED : 0));
	if (!code)
		return NULL;
	auto_free struct search *search = xmalloc(sizeof(*search));
	search->code = code;
	search->search_steps = MAX_SEARCH_STEPS;
	search->trial_steps = MAX_TRIAL_STEPS;
	automaton_read(&search->automaton, pattern, false);
	bool by_restarts = !find_slow_input(search, exponential);
	if (by_restarts &&
	    (exponential || from_start || search->automaton.starts || !is_slow_to_search(search)))
		return NULL;
	struct slow_input *input = arena_alloc(arena, sizeof(*input));
	*input = (struct slow_input){arena_format(arena, "%s", search->prefix),
				     arena_format(arena, "%s", search->pump), search->suffix,
				     exponential, by_restarts};
	return input;
}

static void add_quoted(struct buf *out, const char *text)
{
	buf_add_char(out, '"');
	for (; *text; text++)
		if (*text == '\n')
			buf_add_text(out, "\\n");
		else if (!isprint((unsigned char)*text) || *text == '`')
			buf_printf(out, "\\x%02x", *text);
		else
			buf_printf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
	buf_add_char(out, '"');
}

char *slow_input_describe(const struct slow_input *input)
{
	auto_buf struct buf text = BUF_INIT(KIB);
	if (*input->prefix) {
		add_quoted(&text, input->prefix);
		buf_add_text(&text, " + ");
	}
	add_quoted(&text, input->pump);
	buf_printf(&text, " * %d", input->exponential ? 50 : 100000);
	if (*input->suffix) {
		buf_add_text(&text, " + ");
		add_quoted(&text, input->suffix);
	}
	return xformat("The time grows %s the input's length: try `%s`.",
		       input->exponential ? "explosively with" : "at least with the square of",
		       buf_text(&text));
}
