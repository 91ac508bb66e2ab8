#include "agents/lang/pitfalls.h"

const struct pitfalls go_pitfalls = {
	.null = "nil",
	.on_null_use = "panics",
	.null_members = "Get* String Is* Close",
	.null_has_keys = true,
	.null_receives = true,
	.null_is_empty = true,
	.walking_calls = "filepath.Walk filepath.WalkDir fs.WalkDir",
	.nullable_calls = "pem.Decode",
	.lookup_calls = "*.FindStringSubmatch *.FindSubmatch net.ParseIP",
	.value_calls =
		"time.* strconv.* uuid.* netip.* *.Output *.CombinedOutput *.ReadAll *.ReadString "
		"*.ReadBytes *.ReadLine *.ReadFile *.Peek *.Marshal* *.Parse*Time* *[sS]tore.Get:2",
	.error_type = "error",
	.error_calls = "*.Exec *.ExecContext tx.Commit json.Unmarshal yaml.Unmarshal xml.Unmarshal "
		       "rows.Scan row.Scan os.WriteFile ioutil.WriteFile os.Rename",
	.error_wrappers = "errors.Wrap errors.Wrapf errors.WithStack errors.WithMessage fmt.Errorf",
	.responders = "w rw wr res resp writer c ctx",
	.final_replies =
		"http.Error http.NotFound c.JSON c.String c.HTML c.Abort* ctx.JSON ctx.Abort*",
	.reply_parts = "*.Write *.WriteHeader",
	.opening_calls =
		"os.Open os.Create os.OpenFile os.CreateTemp ioutil.TempFile http.Get http.Post "
		"http.PostForm http.Head *[cC]lient.Do *[cC]lient.Get *[cC]lient.Post net.Dial "
		"net.DialTCP net.DialUDP net.DialUnix net.DialTimeout tls.Dial zip.OpenReader "
		"*[dD][bB].Query *[dD][bB].QueryContext tx.Query stmt.Query *[dD][bB].Begin:0 "
		"*[dD][bB].BeginTx",
	.resource_types = "io.ReadCloser io.WriteCloser io.ReadSeekCloser *sql.Rows *http.Response",
	.closing_methods = "Close Commit Rollback",
	.borrowing_calls = "io.ReadAll ioutil.ReadAll io.Copy io.CopyN io.ReadFull io.WriteString "
			   "io.LimitReader *.NewDecoder *.NewEncoder csv.NewReader io.CopyBuffer "
			   "http.ServeContent *.ReadFrom:1 "
			   "bufio.NewScanner fmt.* *.Decode *.Encode",
	.resource_member = "Body",
	.pure_calls = "strings.Trim* strings.To* strings.Replace* strings.Split* strings.Join "
		      "bytes.Trim* bytes.To* bytes.Replace* fmt.Sprint* path.Join path.Clean "
		      "filepath.Join filepath.Clean slices.Delete* slices.Insert slices.Compact* "
		      "context.WithValue r.WithContext req.WithContext *.AddDate *.UTC "
		      "*.ReplaceAllString *[lL]ogger.With *[lL]ogger.WithField* log.WithField*",
	.unthrown = "errors.New fmt.Errorf errors.Errorf errors.Wrap errors.Wrapf",
	.size_calls = "len cap",
	.refuses_repeats = true,
};
