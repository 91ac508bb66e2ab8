#!/bin/sh
# Usage: embed.sh NAME FILE...  Prints the assembly for the table that embed.h describes.
set -eu
name=$1
shift
printf '.section .note.GNU-stack,"",@progbits\n'
printf '.section .data.rel.ro,"aw"\n.balign 8\n.globl %s\n%s:\n' "$name" "$name"
for file; do
	printf '.quad 1f, 2f, 3f - 2f\n.pushsection .rodata\n'
	printf '1: .asciz "%s"\n2: .incbin "%s"\n3: .byte 0\n.popsection\n' "$file" "$file"
done
printf '.quad 0, 0, 0\n'
