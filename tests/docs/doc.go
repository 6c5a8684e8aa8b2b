// Package docs tests the manual: it runs the commands that README.md and the
// pages under docs/ show, and follows their links.
//
// A page's examples run in order in one bash, in an empty folder, and each
// command has to succeed. make only prints what it would do, and go only looks
// for the packages that it is given. In the Markdown:
//
//   - A block marked sh or bash is run. A line that ends in the comment
//     "# exits N" has to end with that status.
//   - In a block marked console, a line that starts with "$ " is run, and has
//     to print what follows it. A line "..." stands for any lines.
//   - A second word that starts with "needs-", as in "sh needs-gpu", says why a
//     block cannot run here. Only its syntax is checked.
//   - A comment "<!-- setup: COMMANDS -->" is run but not shown. It makes the
//     files that the reader is taken to have.
//   - A comment "<!-- file: NAME -->" saves the next block under that name.
package docs
