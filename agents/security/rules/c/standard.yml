title: The C and C++ standard libraries, and POSIX
languages: [c, cpp]

sources:
  - {call: main_arguments, origin: local, text: true, for: path-traversal}
  - {call: [getenv, std.getenv], origin: local, text: true, for: path-traversal, unless: {is: [QUERY_STRING, PATH_INFO, "HTTP_*"]}}
  - {call: [getenv, std.getenv], text: true, when: {is: [QUERY_STRING, PATH_INFO, "HTTP_*"]}}
  - {call: [recv, recvfrom, SSL_read], to: 1, text: true}
  - {call: [fgets, gets], origin: local, to: [0, result], text: true, for: buffer-overflow}
  - {call: [getline, std.getline], origin: local, to: [0, 1], text: true, when: {argument: [0, 2], is: [stdin, cin]}}
  - {call: read, origin: local, to: 1, text: true, when: {is: ["0", STDIN_FILENO]}}
  - {call: read, to: 1, text: true, when: {is: [accept, accept4, socket]}}
  - {call: scanf, origin: local, to: 1+, text: true, for: buffer-overflow}
  - {value: [std.cin, cin], origin: local, text: true}
  - {call: [archive_entry_pathname, zip_get_name], origin: archive, text: true}

sinks:
  - {flaw: buffer-overflow, call: [strncpy, strlcpy, strncat, strlcat], argument: 1, when: {is: array}, role: safe-way}
  - {flaw: buffer-overflow, call: snprintf, argument: 3+, when: {is: array}, role: safe-way}
  - {flaw: format-string, call: printf, argument: 1+, role: safe-way}
  - {flaw: format-string, call: [fprintf, dprintf, syslog], argument: 2+, role: safe-way}
  - {flaw: command-injection, call: [system, popen, std.system, _popen]}
  - {flaw: command-injection, call: [execl, execlp, execle], argument: 1+, shape: argv, when: {is: ["*sh"]}}
  - {flaw: format-string, call: [printf, std.printf], unless: {argument: 1}, replace: "printf(", with: "printf(\"%s\", "}
  - {flaw: format-string, call: [fprintf, dprintf, sprintf, syslog], argument: 1, unless: {argument: 2}}
  - {flaw: format-string, call: snprintf, argument: 2, unless: {argument: 3}}
  - {flaw: buffer-overflow, call: [strcpy, strcat, stpcpy, std.strcpy, wcscpy], argument: 1, when: {is: array}}
  - {flaw: buffer-overflow, call: sprintf, argument: 2+, when: [{is: array}, {argument: 1, is: "*%s*"}]}
  - {flaw: path-traversal, call: [fopen, open, creat, unlink, remove, opendir, "std.{ifstream,ofstream,fstream}", ifstream, ofstream]}
  - {flaw: archive-extraction, call: [fopen, open, creat]}
  - {flaw: sql-injection, call: [sqlite3_exec, sqlite3_prepare, sqlite3_prepare_v2, mysql_query, mysql_real_query, PQexec], argument: 1}

unsafe:
  - {flaw: unsafe-call, call: gets, fix: Use fgets with the buffer's size.}
  - {flaw: unsafe-call, call: scanf, when: {is: "*%s*"}, fix: "Give %s a width that fits the buffer, as in %63s."}
  - {flaw: unsafe-call, call: fscanf, when: {argument: 1, is: "*%s*"}, fix: "Give %s a width that fits the buffer, as in %63s."}
  - {flaw: unsafe-call, call: [tmpnam, tempnam, mktemp], severity: medium, fix: "Use mkstemp, which also creates the file."}
  - {flaw: tls-verification, call: curl_easy_setopt, when: [{argument: 1, is: [CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST]}, {argument: 2, is: ["0", "false"]}]}
  - {flaw: weak-cipher, call: [EVP_des_ecb, EVP_des_cbc, EVP_rc4, "EVP_aes_{128,192,256}_ecb"]}

sanitisers:
  - {call: [atoi, atol, atof, strtol, strtoul, strtoll, strtod, "std.{stoi,stol,stoul,stod}"]}
  - {call: basename, for: [path-traversal, archive-extraction]}

guards:
  - {call: [strcmp, strcasecmp], test: differs, argument: 0, other: 1}
  - {call: [strstr, strchr], test: position, argument: 0, other: 1}
  - {call: strpbrk, test: position, argument: 0, other: 1, any_of: true}

parts:
  - {value: [strlen, strnlen, "*.{size,length}"], for: buffer-overflow}

propagators:
  - {call: [strcpy, stpcpy, memcpy, memmove, strncpy, strlcpy, std.strcpy], argument: 1, to: [0, result]}
  - {call: [strcat, strncat, strlcat], does: concat, argument: [0, 1], to: [0, result]}
  - {call: [sprintf, asprintf], does: format, argument: 1, to: 0}
  - {call: snprintf, does: format, argument: 2, to: 0}
  - {call: sscanf, argument: 0, to: 2+}
  - {call: [strdup, strndup, strtok, strchr, strrchr, strstr, std.string, string], argument: 0}
  - {call: realpath, does: normalise, argument: 0, to: [1, result]}
  - {call: "*.{c_str,data,str}", does: same, argument: receiver}
  - {call: "*.append", does: concat, to: [receiver, result]}

plain:
  - value: [int, size_t, ssize_t, bool, "{int,uint}{8,16,32,64}_t"]

exits:
  - call: [exit, _exit, abort, err, errx, std.exit]

examples:
  - failing: |
      static void greet(const char *name)
      {
          char copy[32];
          strcpy(copy, name); // finding: buffer-overflow
          printf(name); // finding: format-string
      }
      int main(int argc, char **argv)
      {
          char command[256], line[64];
          greet(argv[1]);
          snprintf(command, sizeof(command), "ls %s", argv[2]);
          system(command); // finding: command-injection
          gets(line); // finding: unsafe-call
      }
      void serve(int client)
      {
          char name[100];
          recv(client, name, sizeof(name) - 1, 0);
          name[99] = '\0';
          fopen(name, "r"); // finding: path-traversal
      }
    passing: |
      int main(int argc, char **argv)
      {
          char command[256], copy[32];
          char *exact = malloc(strlen(argv[1]) + 1);
          strcpy(exact, argv[1]);
          printf("%s\n", argv[1]);
          fopen(argv[1], "r");
          snprintf(command, sizeof(command), "sleep %d", atoi(argv[2]));
          system(command);
          if (strlen(argv[1]) >= sizeof(copy))
              return 1;
          strcpy(copy, argv[1]);
      }
  - path: example.cpp
    failing: |
      int main()
      {
          std::string name;
          std::cin >> name;
          std::string command = "ls " + name;
          return std::system(command.c_str()); // finding: command-injection
      }
  - path: example.cpp
    failing: |
      void serve(int listener, FILE *file)
      {
          char request[100];
          int client = accept(listener, 0, 0);
          read(client, request, 99);
          system(request); // finding: command-injection
          std::string line;
          std::getline(std::cin, line);
          popen(line.c_str(), "r"); // finding: command-injection
          fscanf(file, "%s", request); // finding: unsafe-call
      }
    passing: |
      void load(FILE *file)
      {
          char name[100];
          int settings = open("/etc/tool", 0);
          read(settings, name, 99);
          fopen(name, "r");
          fscanf(file, "%99s", name);
      }
