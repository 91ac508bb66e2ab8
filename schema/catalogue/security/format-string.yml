title: Format string injection
severity: high
cwe: 134
finds: Input that is used as a C format.
why: '`%s` and `%n` in it read and write memory.'
fix: Use a constant format, such as "%s", and pass the data as an argument.
flow:
  from: {request: high, local: high}
  markers: ['%']
  message: where it is read as a format string and can read or write memory.
fails:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	printf(argv[1]);
      }
passes:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	printf("%s", argv[1]);
      }
