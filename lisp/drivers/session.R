# The loop of an R session. lisp/gtools-babel-interpreter.el has the protocol.
# It sees only the base package, so that no block can hide a function that it uses.
local(envir = new.env(parent = baseenv()), {
  # Each is opened for one line, since a block may close all connections.
  through <- function(descriptor, mode, use) {
    connection <- file(paste0("/dev/fd/", descriptor), mode, raw = TRUE)
    on.exit(close(connection))
    use(connection)
  }

  # A plot that has no :file would leave an unfinished Rplots.pdf.
  options(warn = 1, device = function(...) grDevices::pdf(NULL))

  run <- function(script) {
    devices <- grDevices::dev.list()
    # An interrupt that came too late for the last block is not meant for this one.
    tryCatch(allowInterrupts(Sys.sleep(0)), interrupt = identity)
    reply <- tryCatch(
      allowInterrupts({
        source(script, print.eval = TRUE)
        "done"
      }),
      interrupt = function(condition) "interrupted",
      error = function(condition) {
        cat(conditionMessage(condition), file = stderr())
        "error"
      }
    )
    if (reply != "done") for (device in setdiff(grDevices::dev.list(), devices)) grDevices::dev.off(device)
    reply
  }

  reply <- "done"
  suspendInterrupts(repeat {
    flush(stdout())
    through(8, "w", function(replies) writeLines(reply, replies))
    script <- through(7, "r", function(requests) readLines(requests, 1))
    if (length(script) == 0) quit("no")
    reply <- run(script)
  })
})
