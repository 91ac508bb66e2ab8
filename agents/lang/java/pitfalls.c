#include "agents/lang/pitfalls.h"

const struct pitfalls java_pitfalls = {
	.null = "null",
	.on_null_use = "throws a NullPointerException",
	.lookup_calls = "*.getParameter *.getHeader System.getenv *.readLine",
	.keyed_calls = "*.get:1 *.remove:1 *.poll:0",
	.responders = "response resp res httpResponse",
	.final_replies = "*.sendError *.sendRedirect",
	.reply_parts = "*.getWriter *.getOutputStream",
	.replies_once = true,
	.opening_calls = "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile "
			 "ZipFile JarFile Files.newInputStream Files.newOutputStream "
			 "Files.newBufferedReader Files.newBufferedWriter Files.list Files.walk "
			 "Files.lines DriverManager.getConnection *dataSource.getConnection",
	.wrapping_calls = "Buffered* *StreamReader *StreamWriter PrintWriter PrintStream Scanner "
			  "Data*Stream Object*Stream GZIP*Stream Zip*Stream",
	.closing_methods = "close",
	.borrowing_calls = "*.load *.store IOUtils.copy IOUtils.toString",
	.pure_calls = "*.trim:0 *.strip:0 *.toLowerCase *.toUpperCase *.replaceFirst "
		      "*.replaceAll:2 *.substring *.concat:1 *.startsWith *.endsWith *.equals:1 "
		      "*.plusDays *.plusHours *.plusMinutes *.plusSeconds *.minusDays *.minusHours "
		      "*.minusMinutes *.setScale:2 String.format Math.* "
		      "CompletableFuture.completedFuture Optional.of* Optional.empty "
		      "Collections.empty* Collections.unmodifiable* Arrays.asList Arrays.copyOf",
	.immutable_types = "String BigDecimal BigInteger Instant Duration LocalDate LocalTime "
			   "LocalDateTime ZonedDateTime OffsetDateTime",
	.unthrown = "*Exception *Error",
	.fragile_collections =
		"ArrayList LinkedList HashMap HashSet LinkedHashMap LinkedHashSet TreeMap TreeSet",
	.size_calls = "*.size:0 *.length:0",
	.size_members = "length",
	.boolean_calls = "*.containsKey *.containsValue *.contains *.equals *.isEmpty *.startsWith "
			 "*.endsWith",
	.signed_32_type = "int",
	.compares_text_by_identity = true,
	.refuses_repeats = true,
};
