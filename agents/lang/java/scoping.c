#include "agents/syntax/scoping.h"

const struct scoping java_scoping = {
	.has_block_scopes = true,
	.declares_in_order = true,
	.is_compiled = true,
	.keeps_functions_apart = true,
	.class_body_runs = true,
	.methods_see_members = true,
	.finds_classes = true,
	.builtins = "AssertionError AutoCloseable Boolean Byte CharSequence Character Class "
		    "ClassLoader Comparable Deprecated Double Enum Error Exception Float "
		    "IllegalArgumentException IllegalStateException IndexOutOfBoundsException "
		    "Integer InterruptedException Iterable Long Math NullPointerException Number "
		    "NumberFormatException Object Override Process ProcessBuilder Record Runnable "
		    "Runtime RuntimeException Short String StringBuffer StringBuilder "
		    "SuppressWarnings System Thread ThreadLocal Throwable "
		    "UnsupportedOperationException Void boolean byte char double float int long "
		    "short var void",
	.object_members =
		"class clone equals finalize getClass hashCode notify notifyAll toString wait",
	.empty_bases = "Object Serializable Cloneable",
	.plain_decorators = "Override Deprecated SuppressWarnings SafeVarargs",
	.exiting_calls = "System.exit",
};
