title: Archive extraction outside its folder
severity: high
cwe: 22
finds: An archive entry's name that says where to write.
why: A crafted archive overwrites files outside the destination.
fix: Resolve each entry's path and check that it is inside the destination before writing.
flow:
  from: {archive: high}
  markers: [.., /]
  message: where it can write outside the folder that the archive is extracted to.
fails:
  head:
    unpack.go: |
      package unpack

      import (
      	"archive/zip"
      	"os"
      	"path/filepath"
      )

      func Unpack(name string) {
      	archive, _ := zip.OpenReader(name)
      	for _, entry := range archive.File {
      		os.Create(filepath.Join("out", entry.Name))
      	}
      }
passes:
  head:
    unpack.go: |
      package unpack

      import (
      	"archive/zip"
      	"os"
      	"path/filepath"
      )

      func Unpack(name string) {
      	archive, _ := zip.OpenReader(name)
      	for _, entry := range archive.File {
      		os.Create(filepath.Join("out", filepath.Base(entry.Name)))
      	}
      }
