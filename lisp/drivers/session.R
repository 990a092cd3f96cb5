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

  # While these wait, an interrupt ends only the program, and the block would go on.
  interrupt <- structure(list(), class = c("interrupt", "condition"))
  for (name in c("system", "system2")) local({
    run_program <- get(name, baseenv())
    unlockBinding(name, baseenv())
    assign(name, envir = baseenv(), function(...) {
      on.exit(if (file.exists(paste0(script, ".interrupted"))) signalCondition(interrupt))
      run_program(...)
    })
    lockBinding(name, baseenv())
  })

  # The call is left out where it is that of `source`, and not the block's own.
  describe <- function(kind, condition) {
    call <- deparse(conditionCall(condition), nlines = 1)
    place <- if (grepl("^(NULL$|eval\\(ei, envir\\)$|(base::)?source\\()", call)) "" else paste0(" in ", call)
    cat(kind, place, ": ", conditionMessage(condition), "\n", sep = "", file = stderr())
  }

  describe_warning <- function(condition) {
    if (getOption("warn") != 1) return()
    describe("Warning", condition)
    tryInvokeRestart("muffleWarning")
  }

  run <- function(script) {
    devices <- grDevices::dev.list()
    # An interrupt that came too late for the last block is not meant for this one.
    tryCatch(allowInterrupts(Sys.sleep(0)), interrupt = identity)
    reply <- tryCatch(
      allowInterrupts({
        withCallingHandlers(source(script, print.eval = TRUE), warning = describe_warning)
        "done"
      }),
      interrupt = function(condition) "interrupted",
      error = function(condition) {
        describe("Error", condition)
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
    cat(getwd(), file = paste0(script, ".folder"))
  })
})
