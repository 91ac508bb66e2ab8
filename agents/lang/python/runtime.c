#include "agents/lang/runtime.h"

const struct runtime python_runtime = {
	.on_undefined_name = "raises a `NameError`",
	.on_unset_variable = "raises an `UnboundLocalError`",
	.on_missing_method = "raises an `AttributeError`",
	.on_missing_field = "raises an `AttributeError`",
	.on_missing_export = "raises an `ImportError`",
	.on_missing_argument = "raises a `TypeError`",
	.on_extra_argument = "raises a `TypeError`",
	.member_probes = "hasattr getattr isinstance",
	.missing_member_errors = "AttributeError ImportError TypeError",
	.handler_unsets_variable = true,
	.core_types =
		{
			{"str", "\"'",
			 "capitalize casefold center count decode encode endswith expandtabs "
			 "find format format_map fromhex hex index isalnum isalpha isascii "
			 "isdecimal isdigit isidentifier islower isnumeric isprintable isspace "
			 "istitle isupper join ljust lower lstrip maketrans partition "
			 "removeprefix removesuffix replace rfind rindex rjust rpartition rsplit "
			 "rstrip split splitlines startswith strip swapcase title translate "
			 "upper zfill"},
			{"list", "[",
			 "append clear copy count extend index insert pop remove reverse sort",
			 "append extend remove"},
			{"dict", "{",
			 "clear copy fromkeys get has_key items iteritems iterkeys itervalues "
			 "keys pop popitem setdefault update values"},
			{"set", "",
			 "add clear copy difference difference_update discard intersection "
			 "intersection_update isdisjoint issubset issuperset pop remove "
			 "symmetric_difference symmetric_difference_update union update",
			 "add discard remove"},
		},
	.core_modules =
		{
			{"datetime", "",
			 "MAXYEAR MINYEAR UTC date datetime time timedelta timezone tzinfo"},
			{"datetime.datetime", "",
			 "astimezone combine ctime date day dst fold fromisocalendar fromisoformat "
			 "fromordinal fromtimestamp hour isocalendar isoformat isoweekday max "
			 "microsecond min minute month now replace resolution second strftime "
			 "strptime time timestamp timetuple timetz today toordinal tzinfo tzname "
			 "utcfromtimestamp utcnow utcoffset utctimetuple weekday year"},
			{"json", "",
			 "JSONDecodeError JSONDecoder JSONEncoder decoder detect_encoding "
			 "dump dumps encoder load loads scanner tool"},
			{"os.path", "",
			 "ALLOW_MISSING abspath altsep basename commonpath commonprefix "
			 "curdir defpath devnull dirname exists expanduser expandvars extsep "
			 "getatime getctime getmtime getsize isabs isdevdrive isdir isfile "
			 "isjunction islink ismount join lexists normcase normpath os pardir "
			 "pathsep realpath relpath samefile sameopenfile samestat sep split "
			 "splitdrive splitext splitroot splitunc supports_unicode_filenames "
			 "sys walk"},
			{"re", "",
			 "A ASCII DEBUG DOTALL I IGNORECASE L LOCALE M MULTILINE Match "
			 "NOFLAG Pattern PatternError RegexFlag S Scanner T TEMPLATE U "
			 "UNICODE VERBOSE X compile error escape findall finditer fullmatch "
			 "match purge search split sre_compile sre_parse sub subn template"},
			{"time", "",
			 "CLOCK_BOOTTIME CLOCK_MONOTONIC CLOCK_MONOTONIC_RAW "
			 "CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME CLOCK_TAI "
			 "CLOCK_THREAD_CPUTIME_ID altzone asctime clock clock_getres "
			 "clock_gettime clock_gettime_ns clock_settime clock_settime_ns "
			 "ctime daylight get_clock_info gmtime localtime mktime monotonic "
			 "monotonic_ns perf_counter perf_counter_ns process_time "
			 "process_time_ns pthread_getcpuclockid sleep strftime strptime "
			 "struct_time thread_time thread_time_ns time time_ns timezone "
			 "tzname tzset"},
		},
	.common_members =
		"exists basename dirname abspath makedirs environ getenv search findall "
		"compile group groups strftime strptime isoformat timedelta datetime "
		"readlines write close debug warning error exception getLogger "
		"version_info platform stdout stderr unlink listdir remove rename urlopen "
		"urlparse urlencode hexdigest cancel result acquire release flush parent "
		"filter objects headers status_code request response message "
		"read_bytes read_text write_bytes write_text _get_current_object",
	.record_makers = "dataclasses.dataclass typing.NamedTuple",
	.arities = "len:11 isinstance:22 issubclass:22 hasattr:22 getattr:23 setattr:33 range:13 "
		   "repr:11 abs:11 any:11 all:11 list:01 set:01 tuple:01 sorted:11 reversed:11 "
		   "float:01 bool:01 callable:11 next:12 ord:11 chr:11",
	.subject_calls = "re.match:1 re.search:1 re.fullmatch:1 re.findall:1 re.split:1 re.sub:2",
	.promise = "coroutine",
	.promise_members = "close send throw cr_* __*",
	.promises_are_lazy = true,
	.value_calls = "len list sorted json.dumps json.loads int float set tuple dict enumerate "
		       "any all sum",
	.async_calls = "asyncio.sleep asyncio.wait asyncio.wait_for asyncio.to_thread "
		       "asyncio.open_connection asyncio.create_subprocess_*",
	.printf_verbs = "diouxXeEfFgGcrsab",
	.printf_flags = "#0- +hlL",
	.on_missing_value = "raises a `TypeError`",
	.verbatim_calls = "print *Error Exception",
	.printf_loggers = "logging",
	.brace_loggers = "loguru logbook",
	.text_formats_braces = true,
	.placeholder = "{",
	.interpolating_prefix = "f",
	.indents_blocks = true,
	.orders_arguments = true,
	.line_enders = ": ,",
};
