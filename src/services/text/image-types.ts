// The types of image that models take. lisp/gtools-image.el has the same ones.

export const IMAGE_TYPES = [
  {mediaType: 'image/png', extensions: ['png'], signature: /^\x89PNG\r\n/},
  {mediaType: 'image/jpeg', extensions: ['jpg', 'jpeg'], signature: /^\xff\xd8\xff/},
  // A text may start with these letters too, but has no NUL.
  {mediaType: 'image/gif', extensions: ['gif'], signature: /^GIF8[79]a.*\0/s},
  {mediaType: 'image/webp', extensions: ['webp'], signature: /^RIFF.{4}WEBPVP8/s},
]

export const IMAGE_TYPE_NAMES = 'PNG, JPEG, GIF and WebP'

export const isViewableImage = (mediaType: string): boolean => IMAGE_TYPES.some((type) => type.mediaType === mediaType)

/** The media type for an extension without its dot, if models take such an image. */
export const imageTypeOfExtension = (extension: string): string | undefined =>
  IMAGE_TYPES.find(({extensions}) => extensions.includes(extension.toLowerCase()))?.mediaType
