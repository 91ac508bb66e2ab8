title: TLS verification turned off
severity: high
cwe: 295
finds: Code that turns off the check of a server's certificate.
why: Anyone on the network can pose as the server.
fix: Leave verification on. For a private authority, trust its certificate instead.
flow:
  from: {}
  message: turns off the check of the server's certificate, so anyone on the network can pose as it.
fails:
  head:
    app.py: |
      import requests


      def view():
          requests.get("https://api.shop.example", verify=False)
passes:
  head:
    app.py: |
      import requests


      def view():
          requests.get("https://api.shop.example", verify="company-ca.pem")
