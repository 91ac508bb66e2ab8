title: Leak
severity: medium
cwe: 772
varies: Low for a Python file or socket, which CPython closes when it is dropped, and for a command's early return.
finds: A file, response, connection, transaction or lock that a path out of the function neither releases nor hands over.
why: The process runs out of descriptors, or the next caller waits for ever.
fix: Release it on every path, with `defer`, `with`, `finally` or the like.
notes: |
  A resource is followed within one function, and may come from the project's own wrapper. One
  that is returned, stored or passed on is handed over.
fails:
  head:
    load.go: |
      package app

      func load(path string) ([]byte, error) {
      	file, err := os.Open(path)
      	if err != nil {
      		return nil, err
      	}
      	return io.ReadAll(file)
      }
passes:
  head:
    load.go: |
      package app

      func load(path string) ([]byte, error) {
      	file, err := os.Open(path)
      	if err != nil {
      		return nil, err
      	}
      	defer file.Close()
      	return io.ReadAll(file)
      }
