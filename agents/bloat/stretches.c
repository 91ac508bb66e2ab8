#include "agents/bloat/stretches.h"

void matches_add(matches *all, struct match match)
{
	match.start = MAX_OF(match.start, (int32_t)match.stretch->start);
	match.end = MIN_OF(match.end, (int32_t)match.stretch->end);
	if (match.start < match.end)
		vec_push(all, match);
}

static int by_place_in_original(const void *left, const void *right)
{
	const struct match *a = left, *b = right;
	if (a->stretch != b->stretch)
		return a->stretch < b->stretch ? -1 : 1;
	return a->start + a->shift - (b->start + b->shift);
}

static int by_start(const void *left, const void *right)
{
	return ((const struct match *)left)->start - ((const struct match *)right)->start;
}

static bool cover_enough(struct match *first, const struct match *end)
{
	const struct stretch *stretch = first->stretch;
	qsort(first, (size_t)(end - first), sizeof(*first), by_start);
	uint32_t tokens = 0, fresh = 0;
	for (int32_t at = 0; first < end; first++) {
		for (at = MAX_OF(at, first->start); at < first->end; at++) {
			tokens++;
			fresh += stretch->file.fresh[at];
		}
	}
	return tokens >= stretch->least && fresh >= stretch->least_fresh;
}

bool matches_suffice(matches *all)
{
	vec_sort(all, by_place_in_original);
	for (size_t first = 0, next = 0; first < all->len; first = next) {
		const struct stretch *stretch = all->items[first].stretch;
		int32_t reach = all->items[first].end + all->items[first].shift;
		size_t tokens = 0;
		for (; next < all->len; next++) {
			const struct match *match = &all->items[next];
			if (match->stretch != stretch ||
			    match->start + match->shift > reach + MAX_GAP_TOKENS)
				break;
			reach = MAX_OF(reach, match->end + match->shift);
			tokens += (size_t)(match->end - match->start);
		}
		if (tokens >= stretch->least && cover_enough(&all->items[first], &all->items[next]))
			return true;
	}
	return false;
}
