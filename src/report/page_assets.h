/* The style sheet and the script of the HTML report. */
#ifndef TIRCSE_REPORT_PAGE_ASSETS_H
#define TIRCSE_REPORT_PAGE_ASSETS_H

extern const char tc_page_style[];
extern const char tc_page_script[];

#endif
