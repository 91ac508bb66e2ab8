title: Server-side request forgery
severity: high
cwe: 918
finds: Request data that can choose the host of a URL that the server fetches.
why: The sender reaches internal services and cloud metadata through the server.
fix: Check the URL's host against a fixed list, or put the value only after a constant host and path.
notes: |
  A check of the URL's host protects it, and so does a prefix that runs past the host.
  `startswith("https://example.com")` does not. A function such as `isSafeUrl` counts as a check if it
  speaks of private addresses. An address that a request stored in a model is low.
flow:
  at_start: true
  markers: [//, '@']
  not_near: [ssrf-filter, ssrf-safe, ssrf-guard, ssrf-protection, ssrf-check, check-ssrf, ssrf-agent, ssrf-req, is-loopback, non-public, private-ip, private-address, private-network, private-networks, site-local, private-host, private-hostname, url-private, host-private, ip-private, address-private,
    unicast, no-priv-range, link-local, use-agent]
  message: where it chooses the host that the server contacts.
  safeguards:
    of: [host, hostname, ip, address, url]
    names: [ssrf, private-ip, private-host, private-hostname, private-address, private-network, local-hostname,
      local-network, internal-ip, blocked-host, public-ip, public-address, url-private, host-private, ip-private,
      address-private, reserved-ip, is-site-local, is-link-local, is-loopback, loopback-address, non-public,
      global-address, blocked-ip, blocked-address, blocked-url, forbidden-ip, internal-address, internal-host,
      internal-url, private-url, public-url, public-host, restricted-address, restricted-ip, no-priv-range, loopback-ip,
      link-local-ip, local-network-ip, advocate, safeurl, safe-http, safe-client, safe-fetch, safe-dial, safe-dialer,
      safe-transport]
    texts: [169.254.169.254, 169.254.0.0/16, "169.254.", "file:", "file://"]
    attacks: [ssrf, server-side-request, dns-rebinding]
    tests: [in, includes, include, contains, match, test, starts-with, start-with, startswith, has-prefix]
    values: [scheme, protocol]
    beside: [fetch, curl, urlopen, requests, axios, download, client, webhook, proxy, dial, http-get]
    entries: [169.254.169.254, 169.254.0.0/16, 127.0.0.0/8, 10.0.0.0/8, 192.168.0.0/16, 172.16.0.0/12, 100.64.0.0/10,
      "fc00::/7", "fe80::/10", gopher]
    takers: [urlopen, requests-get, http-get, axios-get, curl-init]
fails:
  head:
    app.py: |
      import requests
      from flask import request


      def view():
          requests.get(request.args["url"])
passes:
  head:
    app.py: |
      import requests
      from flask import request


      def view():
          requests.get("https://api.shop.example/items", params={"id": request.args["id"]})
