# shellcheck shell=bash
# Completes from the program's own help, so that it never falls behind.
_bulkhead() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
	local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]}
	case $previous in
	--format) words="text json sarif markdown github gitlab" ;;
	--fail-on) words="critical high medium low never" ;;
	--sandbox) words="auto firecracker qemu" ;;
	--agents) words="security bloat architecture correctness" ;;
	--base | --head) words=$(git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;
	*)
		if ((COMP_CWORD == 1)); then
			words=$("$program" help | sed -n 's/^  \([a-z]*\) .*/\1/p')
		elif [[ $current == -* ]]; then
			words=$("$program" help "$command" | grep -o -- '--[a-z][a-z-]*' | sort -u)
		elif ((COMP_CWORD == 2)); then
			words=$("$program" help "$command" |
				sed -n "s/^[A-Za-z: ]*bulkhead [a-z]* \([a-z][a-z|-]*\).*/\1/p" | tr '|' ' ')
		fi
		;;
	esac
	# compgen would expand a branch's name.
	local word
	COMPREPLY=()
	while read -r word; do
		[[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$(printf %q "$word")")
	done < <(tr ' ' '\n' <<<"$words")
}
complete -o default -F _bulkhead bulkhead
