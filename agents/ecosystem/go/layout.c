#include "agents/ecosystem/ecosystem.h"

static enum placement place(const char *path)
{
	return text_ends_with(path, "_test.go") ? PLACED_OUT_OF_REACH : PLACED_ANYWHERE;
}

const struct layout go_layout = {
	.place = place,
	.test_marks = "\"testing\" httptest ginkgo testify",
	.route_marks = "http.ResponseWriter gin.Context echo.Context fiber.Ctx "
		       "fasthttp.RequestCtx",
};
