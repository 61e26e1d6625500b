# Bash completion for sextant. Commands, options and their words come from --help.
_sextant() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help choices
	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
	else
		help=$("$1" help "${COMP_WORDS[1]}" 2>/dev/null)
		if [[ $word == -* ]]; then
			choices=$(sed -n 's/^  [^ ]\{0,3\} *\(--[a-z][a-z0-9-]*\).*/\1/p' <<<"$help")
		elif [[ $before =~ ^--[a-z0-9-]+$ ]]; then
			choices=$(sed -n "s/^ .* $before \([a-z0-9]*|[a-z0-9|]*\).*/\1/p" <<<"$help")
		elif ((COMP_CWORD == 2)); then
			choices=$(sed -n '1s/.* \([a-z]*|[a-z|]*\) .*/\1/p' <<<"$help")
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices//|/ }" -- "$word")
}
complete -o default -F _sextant sextant
