import {onTestFinished} from 'vitest'
import {withEmacsOnPath} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

/** A file with these lines, of which the first is line 2. */
export const source = (...lines) => [';;; -*- lexical-binding: t -*-', ...lines, ''].join('\n')

/** A form that puts the value of another into a warning, or `failed` if that signals. */
export const tell = (form) =>
  `(eval-when-compile (byte-compile-warn "%s" (condition-case nil ${form} (error 'failed))) nil)`

export const contentOf = (file) => `(with-temp-buffer (insert-file-contents "${file}") (buffer-string))`

export function lispProject(files, box = sandbox()) {
  onTestFinished(() => box.spawn(['daemon-stop']))
  return withEmacsOnPath(box.write(files))
}

/** A package as package.el installs it. */
export const installed = (name, version, text) => ({
  [`../.emacs.d/elpa/${name}-${version}/${name}-pkg.el`]: `(define-package "${name}" "${version}" "A package")`,
  [`../.emacs.d/elpa/${name}-${version}/${name}.el`]: source(text, `(provide '${name})`),
})

export const messagesOf = async (box, path, options) =>
  (await box.data('diagnostics', {path}, options)).diagnostics.map(({message}) => message)
