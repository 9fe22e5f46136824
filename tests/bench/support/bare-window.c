// The least that a window on Belay's web view can be: one text field, which posts to argv[1] on Return.

#include <webkit2/webkit2.h>

int main(int argc, char **argv) {
  gtk_init(&argc, &argv);
  GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL), *view = webkit_web_view_new();
  gtk_window_set_default_size(GTK_WINDOW(window), 1280, 800);
  gtk_container_add(GTK_CONTAINER(window), view);
  const char *page = "<input autofocus onkeydown=\"event.key == 'Enter' && fetch('', { method: 'POST' })\">";
  webkit_web_view_load_html(WEBKIT_WEB_VIEW(view), page, argv[1]);
  gtk_widget_grab_focus(view);
  gtk_widget_show_all(window);
  gtk_main();
}
