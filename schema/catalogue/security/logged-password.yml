title: Password in a log
severity: medium
cwe: 532
finds: A password, a token or a card's number that is passed to a logger.
why: Logs are kept longer, and read by more people, than passwords should be.
fix: Leave the password out of the message.
flow:
  from: {}
  only_in_production: true
  message: writes a password to the log.
fails:
  head:
    app.py: |
      import logging


      def sign_in(name, password):
          logging.info("sign-in: %s", (name, password))
passes:
  head:
    app.py: |
      import logging


      def sign_in(name, password):
          logging.info("sign-in: %s", name)
