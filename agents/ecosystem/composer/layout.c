#include "agents/ecosystem/layout.h"

/* A web server runs any file below its root. */
static enum placement place(const char *path)
{
	return words_contain_n("public public_html www htdocs", path, strcspn(path, "/")) ||
			       text_starts_with(path, "app/Http/") ||
			       text_starts_with(path, "src/Controller/")
		       ? PLACED_IN_PRODUCT
		       : PLACED_ANYWHERE;
}

const struct layout composer_layout = {
	.place = place,
	.loads_by_class_name = true,
	.test_marks = "PHPUnit TestCase Codeception expect(",
	.route_marks = "$_GET $_POST $_REQUEST $_COOKIE $_FILES $request Route:: Controller",
	.private_folders = "internal Internal private",
	.loads = LOADS_FOLDERS,
	.expects_cycles = true,
	.requirements_only_hint = true,
	.unimported = {.parts = "symfony/ laravel/ plugin bundle polyfill composer/ phpstan psr7 "
				"doctrine/dbal -implementation"},
};
