#include "agents/lang/runtime.h"

const struct runtime go_runtime = {
	.subject_calls = "strings.HasPrefix:0 strings.HasSuffix:0 strings.Trim*:0 strings.Cut*:0 "
			 "strings.Split*:0 filepath.Match:1 regexp.MatchString:1 time.Parse:1",
	.printf_calls = "*.Printf *.Sprintf *.Fprintf *.Errorf *.Fatalf *.Panicf *.Logf *.Skipf "
			"*.Infof *.Warnf *.Warningf *.Debugf *.Tracef *.Wrapf *.Msgf",
	.printf_verbs = "vTtbcdoOqxXUeEfFgGspw",
	.printf_flags = "#0- +",
	.on_missing_value = "writes `%!` and a complaint in place of a value",
	.verbatim_calls = "fmt.Print fmt.Println fmt.Sprint fmt.Sprintln fmt.Fprint fmt.Fprintln "
			  "log.Println log.Fatalln errors.New slog.Debug slog.Info slog.Warn "
			  "slog.Error t.Error t.Fatal t.Log panic",
	.line_enders = ", {",
};
