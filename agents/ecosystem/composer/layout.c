#include "agents/ecosystem/ecosystem.h"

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
	.test_marks = "PHPUnit TestCase Codeception expect(",
	.route_marks = "$_GET $_POST $_REQUEST $_COOKIE $_FILES $request Route:: Controller",
};
