#include "agents/ecosystem/layout.h"

static bool publishes(struct source *file, const struct package *package)
{
	return path_folder_among(file->path, "include");
}

const struct layout c_layout = {
	.unit_extensions = "c cc cpp cxx",
	.test_marks = "TEST( TEST_F( TEST_CASE( cmocka gtest/ catch2/ doctest BOOST_AUTO_TEST "
		      "START_TEST RUN_TEST",
	.route_marks = "QUERY_STRING FCGI_ MHD_ crow:: httplib:: drogon",
	.publishes = publishes,
	.private_folders = "internal Internal private",
	.system_modules = "assert.h ctype.h errno.h fcntl.h limits.h math.h stdarg.h stdbool.h "
			  "stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h windows.h "
			  "Python.h jni.h ruby.h php.h zlib.h",
};
