title: Missing await
severity: high
varies: Medium when the function is known only by its and its object's names, or because its other calls in the file are awaited.
finds: The result of an async function that is tested, indexed or read without `await`, or a Python coroutine that is dropped.
why: The code sees a promise in place of its value, so a test always passes and a read gives nothing.
fix: Await the call.
notes: |
  A promise that is only started, stored or returned is not reported.
fails:
  head:
    app.js: |
      async function isAdmin(user) {
        return user.role === 'admin'
      }

      export async function remove(user, page) {
        if (isAdmin(user)) await page.remove()
      }
passes:
  head:
    app.js: |
      async function isAdmin(user) {
        return user.role === 'admin'
      }

      export async function remove(user, page) {
        if (await isAdmin(user)) await page.remove()
      }
