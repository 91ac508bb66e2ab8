title: Call that cannot be used safely
severity: high
cwe: 242
finds: '`gets`, `scanf("%s")` and the like.'
why: No caller can bound what they write.
fix: Use the bounded or checked alternative.
flow:
  from: {}
  message: cannot be used safely.
fails:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	char name[64];
      	gets(name);
      }
passes:
  head:
    main.c: |
      #include <stdio.h>
      #include <string.h>

      int main(int argc, char **argv)
      {
      	char name[64];
      	fgets(name, sizeof(name), stdin);
      }
