title: Unbounded copy
severity: high
varies: Critical for data from the network.
cwe: 120
finds: Input that is copied into a fixed array with no check of its length.
why: Long input overwrites the memory beyond the array.
fix: Check the length first, or use a bounded function such as snprintf.
notes: |
  The length that is given to `memcpy` is not checked.
flow:
  from: {request: critical, local: high}
  markers: [length]
  message: which copies it without a bound on its length.
fails:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	char name[64];
      	strcpy(name, argv[1]);
      }
passes:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	char name[64];
      	snprintf(name, sizeof(name), "%s", argv[1]);
      }
