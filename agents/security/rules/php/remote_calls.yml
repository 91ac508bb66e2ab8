title: Procedures that JSON-RPC calls
languages: [php]

handlers:
  - {method: "*Procedure.*", files: "**/Api/**", except: "[A-Z]*"}

examples:
  - path: app/Api/FileProcedure.php
    failing: |
      <?php
      class FileProcedure extends BaseProcedure {
          public function removeFile($name) {
              unlink('/srv/' . $name); // finding: path-traversal
          }
      }
    passing: |
      <?php
      class FileProcedure extends BaseProcedure {
          public function removeFile(int $number) {
              unlink('/srv/' . $number);
          }
      }
