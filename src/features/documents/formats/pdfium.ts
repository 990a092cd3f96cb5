// PDFium, the reader of Chromium, has an interface for C. This file keeps its pointers away from the rest.
import {init} from '@embedpdf/pdfium'
import {readWasm} from '../../../base/installation.ts'
import {type ByteOrigin, openRandomAccess} from '../archives/origin.ts'
import WASM_FILES from './wasm-files.json' with {type: 'json'}

const PASSWORD_ERRORS = [4, 5]
const WEB_ACTION = 3
const XFA_ONLY_FORM = 2
const OBJECT = {image: 3, group: 5}
const ANNOTATION = {link: 2, freeText: 3, popup: 16, widget: 20}
const FIELD = {pushButton: 1, checkBox: 2, radioButton: 3}
const PASSWORD_FIELD_FLAG = 1 << 13

export interface PdfPage {
  text: string
  /** How many of its characters are in a font that does not say which letters they are. */
  unmappedCount: number
  hasPictures: boolean
  hasComments: boolean
  /** To the web, and not to another page. */
  hasLinks: boolean
  /** The filled fields of a form. */
  fields: {label: string; value: string}[]
  /** Text that was typed onto the page, as people do with a form that has no fields. */
  typedText: string[]
}

export interface Pdf {
  pageCount: number
  attachmentCount: number
  /** Its content is an XFA form, and its pages only ask for another reader. */
  isXfaOnly: boolean
  /** Counted from 1. Undefined for a page that is damaged. */
  readPage(number: number): PdfPage | undefined
  close(): void
}

export type OpenPdf = (origin: ByteOrigin) => Pdf | 'encrypted' | 'damaged'

let loading: Promise<OpenPdf> | undefined

export function loadPdfium(): Promise<OpenPdf> {
  loading ??= startPdfium()
  return loading
}

async function startPdfium(): Promise<OpenPdf> {
  const api = await init({wasmBinary: new Uint8Array(readWasm('converter', WASM_FILES.pdfium)).buffer})
  api.PDFiumExt_Init()
  const {pdfium} = api
  const {malloc, free} = pdfium.wasmExports

  /** `fill` is called twice: first for the length, and then for the text. */
  function readString(fill: (buffer: number, bytes: number) => number): string {
    const bytes = fill(0, 0)
    if (bytes <= 2) return ''
    const buffer = malloc(bytes)
    fill(buffer, bytes)
    const text = Buffer.from(pdfium.HEAPU8.buffer, buffer, bytes - 2).toString('utf16le')
    free(buffer)
    return text
  }

  function readText(page: number): Pick<PdfPage, 'text' | 'unmappedCount'> {
    const textPage = api.FPDFText_LoadPage(page)
    const length = Math.max(0, api.FPDFText_CountChars(textPage))
    // A character may take two units of UTF-16.
    const buffer = malloc(4 * length + 2)
    const units = Math.max(0, api.FPDFText_GetText(textPage, 0, length, buffer) - 1)
    const text = Buffer.from(pdfium.HEAPU8.buffer, buffer, 2 * units).toString('utf16le')
    const unmappedCount = indices(length).filter((at) => api.FPDFText_HasUnicodeMapError(textPage, at) === 1).length
    free(buffer)
    api.FPDFText_ClosePage(textPage)
    return {text, unmappedCount}
  }

  function isPicture(object: number): boolean {
    const type = api.FPDFPageObj_GetType(object)
    if (type !== OBJECT.group) return type === OBJECT.image
    return indices(api.FPDFFormObj_CountObjects(object)).some((at) => isPicture(api.FPDFFormObj_GetObject(object, at)))
  }

  function readField(form: number, widget: number): PdfPage['fields'] {
    const type = api.FPDFAnnot_GetFormFieldType(form, widget)
    const isPassword = (api.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FIELD_FLAG) !== 0
    const isChoice = type === FIELD.checkBox || type === FIELD.radioButton
    const isChecked = isChoice && api.FPDFAnnot_IsChecked(form, widget)
    if (type === FIELD.pushButton || isPassword || (type === FIELD.radioButton && !isChecked)) return []
    const value = readString((...buffer) => api.FPDFAnnot_GetFormFieldValue(form, widget, ...buffer))
    const label =
      readString((...buffer) => api.FPDFAnnot_GetFormFieldAlternateName(form, widget, ...buffer)) ||
      readString((...buffer) => api.FPDFAnnot_GetFormFieldName(form, widget, ...buffer))
    if (isChoice) return [{label, value: isChecked ? `checked (${value})` : 'not checked'}]
    return value.trim() === '' ? [] : [{label, value}]
  }

  function readAnnotations(
    page: number,
    form: number,
  ): Pick<PdfPage, 'fields' | 'typedText' | 'hasComments' | 'hasLinks'> {
    const found: ReturnType<typeof readAnnotations> = {fields: [], typedText: [], hasComments: false, hasLinks: false}
    for (const index of indices(api.FPDFPage_GetAnnotCount(page))) {
      const annotation = api.FPDFPage_GetAnnot(page, index)
      const type = api.FPDFAnnot_GetSubtype(annotation)
      const contents = readString((...buffer) => api.FPDFAnnot_GetStringValue(annotation, 'Contents', ...buffer))
      if (type === ANNOTATION.widget) found.fields.push(...readField(form, annotation))
      else if (type === ANNOTATION.freeText && contents !== '') found.typedText.push(contents)
      else if (type === ANNOTATION.link)
        found.hasLinks ||=
          api.FPDFAction_GetType(api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation))) === WEB_ACTION
      else if (type !== ANNOTATION.popup && contents !== '') found.hasComments = true
      api.FPDFPage_CloseAnnot(annotation)
    }
    return found
  }

  /** PDFium asks for the bytes that it needs, so a large file is never in memory. */
  function lendBytes(origin: ByteOrigin): {access: number; release(): void} {
    const bytes = openRandomAccess(origin)
    const readBlock = (_: number, position: number, buffer: number, length: number): number =>
      bytes.slice(position, position + length).copy(pdfium.HEAPU8, buffer)
    const callback = pdfium.addFunction(readBlock, 'iiiii')
    const access = malloc(12)
    pdfium.HEAPU32.set([bytes.size, callback, 0], access / 4)
    return {
      access,
      release() {
        free(access)
        pdfium.removeFunction(callback)
        bytes.close()
      },
    }
  }

  return (origin) => {
    const {access, release} = lendBytes(origin)
    const document = api.FPDF_LoadCustomDocument(access, '')
    if (!document) {
      release()
      return PASSWORD_ERRORS.includes(api.FPDF_GetLastError()) ? 'encrypted' : 'damaged'
    }
    const formInfo = api.PDFiumExt_OpenFormFillInfo()
    const form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo)
    return {
      pageCount: api.FPDF_GetPageCount(document),
      attachmentCount: api.FPDFDoc_GetAttachmentCount(document),
      isXfaOnly: api.FPDF_GetFormType(document) === XFA_ONLY_FORM,
      readPage(number) {
        const page = api.FPDF_LoadPage(document, number - 1)
        if (!page) return undefined
        api.FORM_OnAfterLoadPage(page, form)
        const objects = indices(api.FPDFPage_CountObjects(page))
        const hasPictures = objects.some((index) => isPicture(api.FPDFPage_GetObject(page, index)))
        const read = {...readText(page), ...readAnnotations(page, form), hasPictures}
        api.FORM_OnBeforeClosePage(page, form)
        api.FPDF_ClosePage(page)
        return read
      },
      close() {
        api.PDFiumExt_ExitFormFillEnvironment(form)
        api.PDFiumExt_CloseFormFillInfo(formInfo)
        api.FPDF_CloseDocument(document)
        release()
      },
    }
  }
}

const indices = (length: number): number[] => Array.from({length: Math.max(0, length)}, (_, index) => index)
