title: Rust's standard library, Actix, Axum and common crates
languages: [rust]

sources:
  - {call: "env.{args,args_os}", origin: local, text: true, for: path-traversal, severity: medium}
  - {call: stdin.read_line, origin: local, to: 0, text: true, for: path-traversal, severity: medium}
  - {call: "HttpRequest.{query_string,match_info,headers,cookie}", text: true}
  - {call: "{by_index,ZipFile}.name", origin: archive, text: true}

handlers:
  - {parameter_decorator: "{web,extract,axum}.{Path,Query,Form,Json}", text: true}

sinks:
  - {flaw: command-injection, call: Command.new, unless: {is: "*/*"}}
  - {flaw: command-injection, call: "shell.args", shape: deep}
  - {flaw: command-injection, call: [shell.arg, shell.arg.arg]}
  - flaw: path-traversal
    call: ["{File,NamedFile}.{open,create}", "fs.{read,read_to_string,write,remove_file,remove_dir_all,create_dir_all,read_dir}"]
  - {flaw: archive-extraction, call: [File.create, fs.write]}
  - {flaw: sql-injection, call: ["sqlx.{query,query_as,query_scalar,raw_sql}", diesel.sql_query, sql_query]}
  - {flaw: sql-injection, call: "*.{execute,execute_batch,query,query_one,query_row,prepare}", shape: sql}
  - {flaw: ssrf, call: [reqwest.get, blocking.get]}

unsafe:
  - {flaw: tls-verification, call: "*.{danger_accept_invalid_certs,danger_accept_invalid_hostnames}", when: {is: ["true"]}, replace: "true", with: "false"}
  - {flaw: unsafe-call, call: mem.uninitialized, fix: Use MaybeUninit.}

types:
  - {value: Command.new, when: {is: [sh, bash, zsh, cmd, cmd.exe, powershell, "*/sh", "*/bash"]}, type: shell}

sanitisers:
  - {call: "*.{file_name,enclosed_name}", for: [path-traversal, archive-extraction]}
  - {call: "*.{len,count}"}

guards:
  - {call: "*.contains", test: contains, argument: receiver, other: 0}
  - {call: "*.starts_with", test: within, argument: receiver, other: 0}
  - {call: "*.is_absolute", test: fails, argument: receiver, without: ["^/"]}
  - {call: "*.is_match", test: pattern, argument: 0, other: receiver}
  - {call: "{chars,bytes}.all", argument: receiver}

propagators:
  - {call: "*.captures", does: capture, argument: 0, other: receiver}
  - {call: format, does: format, argument: 0}
  - {call: "*.{unwrap,expect,clone,to_string,to_owned,as_str,as_ref,into,into_inner,trim,unwrap_or_default}", does: same, argument: receiver}
  - {call: [Some, Ok, "{String,PathBuf}.from", "{Path,Regex}.new"], does: same, argument: 0}
  - {call: "*.join", does: resolve-path}
  - {call: "*.{push,push_str}", does: concat, to: receiver}
  - {call: ["*.canonicalize"], does: normalise}
  - {call: "*.replace", does: replace, argument: receiver, other: 0}

plain:
  - value: ["{i,u}{8,16,32,64,128,size}", f32, f64, bool, Uuid]

exits:
  - call: [panic, bail, unreachable, process.exit]

examples:
  - failing: |
      use actix_web::web;
      use std::{fs, process::Command};
      async fn show(query: web::Query<Lookup>) -> String {
          let name = &query.name;
          Command::new("sh").arg("-c").arg(format!("host {name}")).output(); // finding: command-injection
          sqlx::query(&format!("SELECT * FROM hosts WHERE name = '{}'", query.name)); // finding: sql-injection
          fs::read_to_string(format!("/srv/{}", name)).unwrap() // finding: path-traversal
      }
    passing: |
      use actix_web::web;
      use std::{fs, process::Command};
      async fn show(query: web::Query<Lookup>) -> String {
          Command::new("host").arg(&query.name).output();
          sqlx::query("SELECT * FROM hosts WHERE name = $1").bind(&query.name);
          if query.name.contains("..") {
              return String::new();
          }
          fs::read_to_string(format!("/srv/{}", query.name)).unwrap()
      }
  - failing: |
      use {axum::extract::Path, std::process::Command};
      async fn show(Path(name): Path<String>) {
          let mut command = Command::new("bash");
          command.arg("-c");
          command.arg(name); // finding: command-injection
      }
    passing: |
      use {axum::extract::Path, std::fs};
      async fn show(Path(id): Path<u32>) {
          fs::read(format!("/srv/{id}"));
      }
