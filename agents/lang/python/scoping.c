#include "agents/syntax/scoping.h"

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
	.maybe_provided = "_ ngettext get_ipython display reveal_type",
	.global_objects = "builtins __builtin__ __builtins__",
	.providing_files = "__builtins__.pyi",
	.missing_name_errors = "NameError",
	.scope_openers = "globals exec execfile",
	.file_openers = "global_enum ._convert_( vars().update( locals().update( "
			"setattr(sys.modules[",
	.object_members = "mro",
	.empty_bases = "object ABC Generic Protocol",
	.catch_all_members = "__getattr__ __getattribute__",
	.class_openers = "setattr __setattr__ __dict__ vars",
	.plain_decorators =
		"staticmethod classmethod abstractmethod override final dataclass total_ordering",
	.exiting_calls = "exit quit sys.exit os._exit",
};
