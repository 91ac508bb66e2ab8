title: Session kept at sign-in
severity: medium
cwe: 384
finds: A sign-in that stores the user in a server-side session and does not renew the session's id.
why: Whoever planted or learnt the id beforehand is then signed in as that user.
fix: Renew the session before storing the user in it.
flow:
  from: {}
  message: signs the user in to the session that they came with, whose id someone else may know.
fails:
  head:
    login.php: |
      <?php
      if (password_verify($_POST["password"], $hash)) {
          $_SESSION["user_id"] = $id;
      }
passes:
  head:
    login.php: |
      <?php
      if (password_verify($_POST["password"], $hash)) {
          session_regenerate_id(true);
          $_SESSION["user_id"] = $id;
      }
