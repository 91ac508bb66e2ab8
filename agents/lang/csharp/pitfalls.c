#include "agents/lang/pitfalls.h"

const struct pitfalls csharp_pitfalls = {
	.null = "null",
	.on_null_use = "throws a NullReferenceException",
	.null_members = "HasValue GetValueOrDefault",
	.null_tests = "IsNullOrEmpty IsNullOrWhiteSpace",
	.opening_calls =
		"FileStream File.Open File.OpenRead File.OpenWrite File.OpenText File.Create "
		"File.CreateText File.AppendText ZipFile.Open ZipFile.OpenRead SqlConnection "
		"NpgsqlConnection MySqlConnection SqliteConnection",
	.wrapping_calls = "StreamReader:1 StreamWriter:1 BinaryReader:1 BinaryWriter:1",
	.path_readers = "StreamReader StreamWriter",
	.closing_methods = "Close CloseAsync Dispose DisposeAsync",
	.resource_member = "ConfigureAwait",
	.borrowing_calls = "*.CopyTo *.CopyToAsync JsonSerializer.*",
	.pure_calls =
		"*.Trim:0 *.TrimEnd *.TrimStart *.ToLower:0 *.ToUpper:0 *.ToLowerInvariant "
		"*.ToUpperInvariant *.Substring *.PadLeft *.PadRight *.StartsWith *.EndsWith "
		"*.AddDays:1 *.AddHours:1 *.AddMinutes:1 *.AddSeconds:1 *.AddMonths:1 "
		"*.AddYears:1 *.ToUniversalTime:0 *.Distinct:0 String.Format Path.Combine Math.*",
	.pure_on_variables = "*.Where:1 *.OrderBy:1 *.OrderByDescending:1 *.Select:1",
	.unthrown = "*Exception",
	.size_calls = "*.Count:0",
	.size_members = "Length Count",
	.boolean_calls = "*.ContainsKey *.Contains *.Equals *.StartsWith *.EndsWith *.Any",
	.refuses_repeats = true,
};
