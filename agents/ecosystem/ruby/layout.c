#include "agents/ecosystem/ecosystem.h"

/* Rails loads all of app/. */
static enum placement place(const char *path)
{
	return text_starts_with(path, "app/") ? PLACED_IN_PRODUCT : PLACED_ANYWHERE;
}

const struct layout ruby_layout = {
	.place = place,
	.test_marks = "RSpec minitest Minitest TestCase _helper\" _helper'",
	.route_marks = "params[ params. Controller Sinatra sinatra Grape::",
};
