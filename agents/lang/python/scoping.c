#include "agents/syntax/scoping.h"

static const struct library_base bases[] = {
	{"BaseException Exception ArithmeticError AssertionError IndexError KeyError LookupError "
	 "NotImplementedError RuntimeError TypeError ValueError Warning UserWarning "
	 "DeprecationWarning",
	 "add_note args with_traceback"},
	{"OSError IOError ConnectionError TimeoutError",
	 "add_note args with_traceback characters_written errno filename filename2 strerror "
	 "winerror"},
	{"dict collections.OrderedDict collections.defaultdict typing.Dict "
	 "collections.abc.*Mapping typing.*Mapping",
	 "clear copy default_factory fromkeys get has_key items iter* keys move_to_end pop popitem "
	 "setdefault update values"},
	{"list tuple typing.List collections.abc.*Sequence typing.*Sequence",
	 "append clear copy count extend index insert pop remove reverse sort"},
	{"set frozenset collections.abc.*Set typing.*Set",
	 "add clear copy difference* discard intersection* isdisjoint issubset issuperset pop "
	 "remove symmetric_difference* union update _from_iterable _hash"},
	{"collections.abc.*Iterable typing.*Iterable collections.abc.*Iterator typing.*Iterator "
	 "collections.abc.Sized typing.Sized collections.abc.Container typing.Container "
	 "collections.abc.Collection typing.Collection collections.abc.Awaitable typing.Awaitable "
	 "collections.abc.Callable typing.Callable collections.abc.Hashable typing.Hashable "
	 "contextlib.Abstract*ContextManager typing.*ContextManager",
	 ""},
	{"typing.NamedTuple", "count index _asdict _field* _make _replace"},
	{"enum.Enum enum.Flag", "name value _*_ _ignore*"},
	{"str int enum.IntEnum enum.IntFlag enum.StrEnum django.db.models.*Choices", "*[a-z]*"},
	{"django.core.management*.BaseCommand",
	 "add_arguments add_base_argument args can_import_settings check check_migrations "
	 "create_parser execute get_check_kwargs get_version handle help leave_locale_alone "
	 "missing_args_message option_list output_transaction print_help requires_* run_from_argv "
	 "stderr stdout *stealth_options style suppressed_base_arguments usage validate _called_*"},
	{"threading.Thread",
	 "daemon getName ident isAlive isDaemon is_alive join name native_id run setDaemon setName "
	 "start _args _bootstrap* _context _daemonic _delete _handle _ident _initialized "
	 "_invoke_excepthook _is_stopped _kwargs _name _native_id _os_thread_handle _set_* "
	 "_started _stderr _stop _target _tstate_lock _wait_for_tstate_lock _Thread__*"},
	{"logging.Handler logging.StreamHandler logging.Filter",
	 "acquire addFilter close createLock emit filter filters flush format formatter get_name "
	 "handle handleError level lock name nlen release removeFilter setFormatter setLevel "
	 "setStream set_name stream terminator _closed _name _at_fork_reinit"},
	{"logging.Formatter", "converter datefmt default_* format formatException formatMessage "
			      "formatStack formatTime usesTime _fmt _style"},
	{"json.JSONEncoder", "allow_nan check_circular default encode ensure_ascii indent "
			     "item_separator iterencode key_separator skipkeys sort_keys"},
	{"asyncio.*Protocol", "buffer_updated connection_lost connection_made data_received "
			      "datagram_received eof_received error_received get_buffer "
			      "pause_writing pipe_* process_exited resume_writing"},
	{"argparse.Action", "choices const default deprecated dest format_usage help metavar nargs "
			    "option_strings required type container _get_*"},
	{0},
};

const struct scoping python_scoping = {
	.class_body_runs = true,
	.passes_receiver = true,
	.package_stem = "__init__",
	.builtins =
		"ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup "
		"BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError "
		"ConnectionAbortedError ConnectionError ConnectionRefusedError "
		"ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning "
		"EnvironmentError Exception ExceptionGroup False FileExistsError "
		"FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError "
		"ImportError ImportWarning IndentationError IndexError InterruptedError "
		"IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError "
		"ModuleNotFoundError NameError None NotADirectoryError NotImplemented "
		"NotImplementedError OSError OverflowError PendingDeprecationWarning "
		"PermissionError ProcessLookupError RecursionError ReferenceError "
		"ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration "
		"SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError True "
		"TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError "
		"UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning "
		"ZeroDivisionError __build_class__ __debug__ __doc__ __import__ __loader__ "
		"__name__ __package__ __spec__ abs aiter all anext any ascii bin bool "
		"breakpoint bytearray bytes callable chr classmethod compile complex copyright "
		"credits delattr dict dir divmod enumerate eval exec exit filter float format "
		"frozenset getattr globals hasattr hash help hex id input int isinstance "
		"issubclass iter len license list locals map max memoryview min next object oct "
		"open ord pow print property quit range repr reversed round set setattr slice "
		"sorted staticmethod str sum super tuple type vars zip PythonFinalizationError "
		"WindowsError BaseExceptionGroup ExceptionGroup __file__ __path__ __builtins__ "
		"__annotations__ __cached__ __class__ __module__ __qualname__ __dict__",
	.maybe_provided =
		"_ ngettext get_ipython display reveal_type reveal_locals snakemake dbutils ic",
	.hosted_names = "c get_config load_subconfig tags profile spark sc sqlContext",
	.former_builtins = "StandardError apply basestring buffer cmp execfile file intern long "
			   "raw_input reduce reload unichr unicode xrange",
	.version_words = "PY2 PY3 PY3K py2 py3 py3k is_py2 is_py3 IS_PY2 IS_PY3 PYTHON2 PYTHON3 "
			 "version_info hexversion python_version",
	.former_words = "python2 urllib2 cStringIO cPickle httplib ConfigParser __builtin__ "
			"__metaclass__ has_key with_statement",
	.global_objects = "builtins __builtin__ __builtins__",
	.providing_files = "__builtins__.pyi",
	.missing_name_errors = "NameError",
	.scope_openers = "globals exec execfile",
	.file_openers = "global_enum ._convert_( vars().update( locals().update( "
			"setattr(sys.modules[ locals()[ vars()[",
	.object_members = "mro",
	.library_bases = bases,
	.empty_bases = "object ABC Generic Protocol",
	.catch_all_members = "__getattr__ __getattribute__",
	.class_openers = "setattr __setattr__ __dict__ vars",
	.object_fillers = "setattr vars loadUi loadUiType parse_args parse_known_args "
			  "update_wrapper wraps populate_obj",
	.class_patchers = ".__bases__",
	.plain_decorators =
		"staticmethod classmethod abstractmethod override final dataclass total_ordering",
	.class_decorators = "s attrs define frozen mutable unique runtime_checkable implementer "
			    "python_2_unicode_compatible",
	.passing_decorators =
		"cache lru_cache contextmanager asynccontextmanager atomic deprecated",
	.exiting_calls = "exit quit sys.exit os._exit",
};
