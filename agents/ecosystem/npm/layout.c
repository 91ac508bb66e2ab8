#include "agents/ecosystem/ecosystem.h"

/* Next.js, Nuxt, SvelteKit, Remix, Astro and serverless hosts serve a file by its path. */
static enum placement place(const char *path)
{
	static const char *const served[] = {"pages/api/", "server/api/", "server/routes/",
					     "server/middleware/", "netlify/functions/"};
	const char *name = path_name(path),
		   *below = path + (text_starts_with(path, "src/") ? strlen("src/") : 0);
	if (strstr(name, ".test.") || strstr(name, ".spec.") || strstr(name, "-spec.") ||
	    strstr(path, "__"))
		return PLACED_ANYWHERE;
	for (size_t i = 0; i < COUNT_OF(served); i++)
		if (text_starts_with(below, served[i]))
			return PLACED_IN_PRODUCT;
	bool is_route =
		text_starts_with(below, "app/")
			? words_contain_n("route page layout actions", name, strcspn(name, "."))
			: text_starts_with(below, "routes/") && *name == '+';
	return is_route ? PLACED_IN_PRODUCT : PLACED_ANYWHERE;
}

const struct layout npm_layout = {
	.place = place,
	.test_marks = "describe( expect( vitest jest. @jest/ supertest node:test "
		      "@playwright/test mocha sinon",
	.route_marks = "req. request. ctx. Request Router( @Controller( defineEventHandler "
		       "searchParams event.body queryStringParameters",
	.has_aliases = true,
};
