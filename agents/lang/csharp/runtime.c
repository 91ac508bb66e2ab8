#include "agents/lang/runtime.h"

const struct runtime csharp_runtime = {
	/* The compiler refuses a member that a task lacks. */
	.promise = "task",
	.promise_members = "*",
	.async_calls = "*.SaveChangesAsync *.CommitAsync *.CopyToAsync *.FlushAsync *.SignInAsync "
		       "*.SignOutAsync File.*Async Task.Delay",
	.numbered_formats = "String.Format *.AppendFormat",
	.template_loggers = "*.LogTrace *.LogDebug *.LogInformation *.LogWarning *.LogError "
			    "*.LogCritical",
	.on_missing_value = "throws a `FormatException`",
	.placeholder = "{",
	.interpolating_prefix = "$",
	.line_enders = "; ,",
};
