#include "agents/ecosystem/ecosystem.h"

const struct layout c_layout = {
	.test_marks = "TEST( TEST_F( TEST_CASE( cmocka gtest/ catch2/ doctest BOOST_AUTO_TEST "
		      "START_TEST RUN_TEST",
	.route_marks = "QUERY_STRING FCGI_ MHD_ crow:: httplib:: drogon",
};
