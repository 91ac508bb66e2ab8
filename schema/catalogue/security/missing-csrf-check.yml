title: Missing check for forged requests
severity: medium
cwe: 352
finds: A check for cross-site request forgery that is removed or turned off, or that a new route lacks and its neighbours have.
why: Another site can make a signed-in user's browser send the request.
fix: Keep the check, and send the token with the form or in a header.
notes: |
  So is a route that changes a record on GET, and a new session or sensitive form in a project that
  has no such check.
flow:
  from: {}
  only_in_production: true
  message: turns the check for forged requests off for every route.
fails:
  base:
    views.py: |
      def rename(request):
          request.user.rename(request.POST["name"])
  head:
    views.py: |
      from django.views.decorators.csrf import csrf_exempt

      @csrf_exempt
      def rename(request):
          request.user.rename(request.POST["name"])
passes:
  head:
    views.py: |
      def rename(request):
          request.user.rename(request.POST["name"])
