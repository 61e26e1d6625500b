#compdef sextant
# Commands and options come from --help.
if ((CURRENT == 2)); then
	compadd -- $($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
	compadd -- $($words[1] help $words[2] | sed -n 's/^  [^ ]\{0,3\} *\(--[a-z][a-z0-9-]*\).*/\1/p')
else
	_files
fi
