#include "agents/ecosystem/ecosystem.h"

/* Below a source set, folders are packages, whatever they are called. */
static enum placement place(const char *path)
{
	size_t root = path_folder_among(path, "src");
	if (!root)
		return PLACED_ANYWHERE;
	const char *set = path + root + 1;
	size_t len = strcspn(set, "/");
	if (words_contain_n("main", set, len))
		return PLACED_IN_PRODUCT;
	bool for_tests =
		words_contain_n("test testFixtures", set, len) || memmem(set, len, "Test", 4);
	return set[len] && for_tests ? PLACED_OUT_OF_REACH : PLACED_ANYWHERE;
}

const struct layout jvm_layout = {
	.place = place,
	.test_marks = "junit testng @Test",
	.route_marks = "Mapping( HttpServlet @Path( @Controller @RestController RoutingContext",
};
