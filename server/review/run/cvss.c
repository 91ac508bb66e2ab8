#include "server/review/run/cvss.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

struct vector {
	const char *text; /* with a slash at each end */
	bool is_invalid;
};

/* The position of the metric's value among `values`, one letter each. */
static int level(struct vector *vector, const char *metric, const char *values)
{
	auto_free char *label = xformat("/%s:", metric);
	const char *at = strstr(vector->text, label);
	at = at ? at + strlen(label) : "";
	const char *value = *at && at[1] == '/' ? strchr(values, *at) : NULL;
	vector->is_invalid |= !value;
	return value ? (int)(value - values) : 0;
}

#define WEIGHT(vector, metric, values, ...) ((double[]){__VA_ARGS__}[level(vector, metric, values)])

static int score_2(struct vector *vector)
{
	double spared = 1;
	for (const char *const *metric = (const char *[]){"C", "I", "A", NULL}; *metric; metric++)
		spared *= 1 - WEIGHT(vector, *metric, "NPC", 0, 0.275, 0.66);
	double ease = 20 * WEIGHT(vector, "AV", "LAN", 0.395, 0.646, 1) *
		      WEIGHT(vector, "AC", "HML", 0.35, 0.61, 0.71) *
		      WEIGHT(vector, "Au", "MSN", 0.45, 0.56, 0.704);
	double impact = 10.41 * (1 - spared);
	return impact > 0 ? (int)lround((0.6 * impact + 0.4 * ease - 1.5) * 11.76) : 0;
}

static int score_3(struct vector *vector)
{
	bool changed = level(vector, "S", "UC");
	double spared = 1;
	for (const char *const *metric = (const char *[]){"C", "I", "A", NULL}; *metric; metric++)
		spared *= 1 - WEIGHT(vector, *metric, "NLH", 0, 0.22, 0.56);
	double harm = 1 - spared;
	double impact = changed ? 7.52 * (harm - 0.029) - 3.25 * pow(harm - 0.02, 15) : 6.42 * harm;
	double ease =
		8.22 * WEIGHT(vector, "AV", "NALP", 0.85, 0.62, 0.55, 0.2) *
		WEIGHT(vector, "AC", "LH", 0.77, 0.44) *
		WEIGHT(vector, "PR", "NLH", 0.85, changed ? 0.68 : 0.62, changed ? 0.5 : 0.27) *
		WEIGHT(vector, "UI", "NR", 0.85, 0.62);
	double score = fmin((changed ? 1.08 : 1) * (impact + ease), 10);
	return impact > 0 ? (int)ceil(round(score * 100000) / 10000) : 0;
}

/* Version 4 sorts vectors into classes, whose scores FIRST lists. These are the ones that base
 * metrics can reach, by EQ1, EQ2, EQ4 (1 or 2), and the pair of EQ3 and EQ6. */
enum {
	EQ_00,
	EQ_01,
	EQ_10,
	EQ_11,
	EQ_21
};
static const int class_scores[3][2][2][5] = {
	{{{100, 96, 93, 92, 79}, {93, 90, 88, 80, 69}},
	 {{95, 91, 92, 82, 71}, {92, 81, 84, 70, 63}}},
	{{{94, 89, 86, 76, 65}, {87, 75, 72, 57, 53}},
	 {{90, 77, 74, 59, 58}, {77, 66, 61, 52, 23}}},
	{{{86, 74, 72, 57, 47}, {70, 54, 53, 36, 24}},
	 {{73, 55, 61, 51, 24}, {54, 43, 46, 18, 10}}},
};

/* A vector scores less than its class by how far it lies towards each next lower class, on average.
 * Levels count from 0 for the worst. */
static int score_4(struct vector *vector)
{
	int av = level(vector, "AV", "NALP"), pr = level(vector, "PR", "NLH");
	int ui = level(vector, "UI", "NPA");
	int effort = level(vector, "AC", "LH") + level(vector, "AT", "NP");
	int vc = level(vector, "VC", "HLN"), vi = level(vector, "VI", "HLN");
	int va = level(vector, "VA", "HLN"), sc = level(vector, "SC", "HLN");
	int si = level(vector, "SI", "HLN"), sa = level(vector, "SA", "HLN");
	if (vc + vi + va + sc + si + sa == 12)
		return 0;
	int eq1 = av + pr + ui == 0 ? 0 : av < 3 && (!av || !pr || !ui) ? 1 : 2;
	int eq2 = effort > 0, eq4 = sc && si && sa;
	int eq3 = !vc && !vi ? EQ_00 : !vc || !vi || !va ? EQ_10 : EQ_21;
	const int *row = class_scores[eq1][eq2][eq4];
	double score = row[eq3], lost = 0;
	int directions = 1; /* exploit maturity, in which a base vector loses nothing */
	if (eq1 < 2) {
		lost += (score - class_scores[eq1 + 1][eq2][eq4][eq3]) * (av + pr + ui - eq1) / 4;
		directions++;
	}
	directions += !eq2; /* a class of one vector */
	if (eq3 != EQ_21) {
		int lower = eq3 == EQ_00 ? MAX_OF(row[EQ_01], row[EQ_10]) : row[EQ_11];
		lost += (score - lower) * (eq3 == EQ_00 ? va / 7.0 : (vc + vi + va - 1) / 8.0);
		directions++;
	}
	if (!eq4) {
		lost += (score - class_scores[eq1][eq2][1][eq3]) * (sc + si + sa) / 5;
		directions++;
	}
	return (int)lround(score - lost / directions + 1e-5);
}

int cvss_base_score(const char *text)
{
	auto_free char *enclosed = xformat("/%s/", text);
	struct vector vector = {.text = enclosed};
	int score = text_starts_with(text, "CVSS:4.")   ? score_4(&vector)
		    : text_starts_with(text, "CVSS:3.") ? score_3(&vector)
							: score_2(&vector);
	return vector.is_invalid ? -1 : score;
}
