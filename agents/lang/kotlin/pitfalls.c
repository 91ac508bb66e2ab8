#include "agents/lang/pitfalls.h"

/* The compiler refuses a use of what may be null, so no call is said to give it. */
const struct pitfalls kotlin_pitfalls = {
	.null = "null",
	.on_null_use = "throws a NullPointerException",
	/* Extensions that take a null receiver, or mostly do. */
	.null_members = "or[A-Z]* isNull* to[A-Z]* equals hashCode",
	.responders = "call response resp res httpResponse",
	.final_replies =
		"*.sendError *.sendRedirect call.respond call.respondText call.respondRedirect",
	.replies_once = true,
	.opening_calls = "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile "
			 "ZipFile JarFile Files.newInputStream Files.newOutputStream "
			 "Files.newBufferedReader Files.newBufferedWriter Files.list Files.walk "
			 "Files.lines DriverManager.getConnection",
	.closing_methods = "close",
	.borrowing_calls = "*.load *.store *.copyTo",
	.pure_calls =
		"*.trim:0 *.trimIndent *.lowercase *.uppercase *.replaceFirst *.substring "
		"*.removePrefix *.removeSuffix *.startsWith *.endsWith *.sorted:0 "
		"*.reversed:0 *.distinct:0 *.plusDays *.plusHours *.plusMinutes *.plusSeconds "
		"*.minusDays *.minusHours *.minusMinutes *.setScale:2 String.format Math.*",
	.pure_on_variables = "*.filter:1 *.filterNot:1 *.sortedBy:1 *.sortedByDescending:1 "
			     "*.distinctBy:1 *.copy",
	.unthrown = "*Exception",
	.size_calls = "*.count:0",
	.size_members = "size length",
	.boolean_calls =
		"*.containsKey *.containsValue *.contains *.isEmpty *.startsWith *.endsWith",
	.refuses_repeats = true,
};
