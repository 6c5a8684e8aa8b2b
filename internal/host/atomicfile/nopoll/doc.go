// Package nopoll opens files without starting Go's network poller, as package os
// does. The poller keeps two descriptors open for good, and ends the process if
// they are closed. Code that runs inside libnvidia-ml.so.1 cannot risk that,
// because its host may close every descriptor, as daemons do.
package nopoll
